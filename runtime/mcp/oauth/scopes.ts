// A grant is read-only or full. Clients bring scope names of their own, so a request is read for what it means.

export const SCOPES = ["read", "write"];

const READING = /(^|[:._/-])read(-?only)?($|[:._/-])/i;
/** These ask for a way of signing in, and say nothing of access. */
const NEUTRAL = new Set(["", "offline_access", "openid", "profile", "email"]);

/** Whether the `scope` parameter asks for reading and nothing more. */
export function asksOnlyToRead(scope: string | null): boolean {
  const names = (scope ?? "").split(/[ ,]/).filter((name) => !NEUTRAL.has(name));
  return names.length > 0 && names.every((name) => READING.test(name) && !/write/i.test(name));
}

export const scopeText = (readOnly: boolean): string => (readOnly ? "read" : SCOPES.join(" "));
