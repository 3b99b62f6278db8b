import type { Example } from "#sandbox";

export interface PartText {
  readonly role: string | undefined;
  readonly path: string | undefined;
  readonly text: string;
}

/** Puts an example together again from the parts of its cards. */
export function exampleFrom(mode: string | undefined, parts: readonly PartText[]): Example {
  const all = (role: string) => parts.filter((part) => part.role === role);
  const textOf = (role: string) =>
    all(role).length > 0 ? all(role).reduce((text, part) => text + part.text, "") : null;
  return {
    mode: mode as Example["mode"],
    source: textOf("main") ?? "",
    setup: textOf("setup"),
    files: Object.fromEntries(all("file").map(({ path, text }) => [path, text])),
    scenario: textOf("scenario"),
  };
}
