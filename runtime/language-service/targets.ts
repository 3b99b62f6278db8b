import { dottedName } from "../analysis/program/calls.ts";
import type { Declaration, Meaning } from "../analysis/resolve/names.ts";
import type { Node, Span } from "../syntax/ast.ts";
import { type Description, describeBinding, describeBuiltin, describeField, describeType } from "./describe.ts";
import { sqlNamesAt } from "./sql.ts";
import type { View } from "./view.ts";

export interface Hover extends Description {
  readonly start: number;
  readonly end: number;
}

/** What the name under the cursor stands for. */
interface Target {
  readonly hover: Hover | null;
  readonly definition: Span | null;
}

function targetOf(view: View, meaning: Meaning, { start, end }: Span): Target | null {
  const found = (description: Description, definition: Span | null) => ({
    hover: { ...description, start, end },
    definition,
  });
  if (meaning.kind === "binding")
    return found(describeBinding(view, meaning.binding), meaning.binding.declaration.nameAt);
  if (meaning.kind === "type") return found(describeType(meaning.type), meaning.type.nameAt);
  return meaning.kind === "builtin" ? found(describeBuiltin(meaning.builtin), null) : null;
}

/** The table or column under the cursor. */
function sqlTargetAt(view: View, literal: Node, offset: number): Target | null {
  const opening = literal.at.start;
  const written = view.analysis.names.textAt(literal.at);
  for (const { 0: word, index } of written.matchAll(/[\p{L}\p{N}_]+/gu)) {
    const [start, end] = [opening + index, opening + index + word.length];
    if (offset < start || offset > end) continue;
    const found = sqlNamesAt(view, literal, written.slice(0, index)).find(({ name }) => name === word);
    return found ? { hover: { heading: found.heading, text: found.text, start, end }, definition: null } : null;
  }
  return null;
}

export function targetAt(view: View, path: string, offset: number): Target | null {
  const { analysis } = view;
  const { names } = analysis;
  const [node, parent] = view.nodesAt(path, offset).reverse();
  if (!node) return null;
  const outer = node.kind === "field" ? node : parent;
  const member = outer && dottedName(outer);
  if (member?.owner.kind === "name" && analysis.meaningOf(member.owner).kind === "module" && offset <= member.at.end) {
    const builtin = analysis.memberOf(member.owner.name, member.name);
    return builtin
      ? targetOf(view, { kind: "builtin", builtin }, { ...member.at, start: member.owner.at.start })
      : null;
  }
  if (node.kind === "name") return targetOf(view, analysis.meaningOf(node), node.at);
  if (node.kind === "string" || node.kind === "template") return sqlTargetAt(view, node, offset);
  const field = node.kind === "field" && view.typer.of(node.target).fields?.get(node.name);
  if (node.kind === "field" && field && offset >= node.nameAt.start) {
    const { start, end } = node.nameAt;
    return { hover: { ...describeField(node.name, field()), start, end }, definition: null };
  }
  if (node.kind === "use") {
    const file = names.fileOf(node);
    return file && { hover: null, definition: { ...file.at, end: 0 } };
  }
  const at = "nameAt" in node ? node.nameAt : node.at;
  if (offset < at.start || offset > at.end) return null;
  const type = node.kind === "namedType" || node.kind === "typedef" ? names.types.get(node.name) : undefined;
  if (type) return targetOf(view, { kind: "type", type }, at);
  const source = parent?.kind === "use" ? names.fileOf(parent) : null;
  const binding =
    node.kind === "taken" && source
      ? names.topLevel.get(source)?.get(node.original)
      : names.bindings.get(node as Declaration);
  return binding ? targetOf(view, { kind: "binding", binding }, at) : null;
}
