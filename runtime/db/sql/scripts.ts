import { DatabaseError } from "../errors.ts";
import type { Statement } from "./statement.ts";

export function refuseReserved({ reservedName }: Statement): void {
  if (reservedName !== null) {
    throw new DatabaseError(`${reservedName} is reserved: names that open with _quillo_ are for Quillo's own tables`);
  }
}

const ADVICE = "use `db.transaction`";

/**
 * Throws unless the statements end every transaction and savepoint that they open, and no other. Tells whether they
 * must run outside a transaction of Quillo's making.
 */
export function checkScript(statements: readonly Statement[], isInTransaction: boolean): boolean {
  /** The savepoints' names, and null for a `begin`. */
  const open: (string | null)[] = [];
  let standsAlone = false;
  for (const { control, verb } of statements) {
    standsAlone ||= verb === "pragma" || verb === "vacuum" || control?.action === "begin";
    if (control === null) continue;
    if (control.action === "begin") {
      if (isInTransaction || open.length > 0)
        throw new DatabaseError(`a transaction is already open: ${ADVICE}, which nests`);
      open.push(null);
    } else if (control.action === "savepoint") open.push(control.name);
    else {
      const place = open.lastIndexOf("name" in control ? control.name : null);
      if (place < 0) throw new DatabaseError(`the SQL would end a transaction that it did not begin: ${ADVICE}`);
      open.length = control.action === "end" || control.action === "release" ? place : place + 1;
    }
  }
  if (open.length > 0) throw new DatabaseError(`the SQL would leave a transaction open: ${ADVICE}`);
  return standsAlone;
}
