// Node's own parser drops the line after one of only spaces, and it and dotenv both cut a password at its `#`.

const ENTRY =
  /^[ \t]*(?:export[ \t]+)?(?<name>[^\s=#]+)[ \t]*=[ \t]*(?:(?:"(?<double>(?:\\[\s\S]|[^"\\])*)"|'(?<single>[^']*)')[ \t]*(?:#.*)?$|(?<bare>.*))|^.*/gm;

const ESCAPES: Record<string, string> = { "\\n": "\n", '\\"': '"', "\\\\": "\\" };

/** The variables of a `.env` file. A line that is neither one nor a comment is warned of, without its text. */
export function parseEnvFile(saved: string, warn: (message: string) => void = () => {}): Map<string, string> {
  const variables = new Map<string, string>();
  if (saved.includes("\0")) {
    warn(".env is not UTF-8 text, so it is ignored: save it as UTF-8");
    return variables;
  }
  const text = saved.replace(/\r\n?/g, "\n");
  for (const { 0: line, groups = {}, index } of text.matchAll(ENTRY)) {
    const { name, double, single, bare } = groups;
    if (name !== undefined) {
      const quoted = double?.replace(/\\[n"\\]/g, (mark) => ESCAPES[mark]) ?? single;
      // As in a shell, a comment starts only after a space.
      const unquoted = () =>
        line
          .slice(line.length - bare.length - 1)
          .split(/[ \t]#/)[0]
          .slice(1)
          .trim();
      variables.set(name, quoted ?? unquoted());
    } else if (!/^\s*(?:#|$)/.test(line)) {
      warn(`.env:${text.slice(0, index).split("\n").length}: this is no KEY=value line, so it is ignored`);
    }
  }
  return variables;
}
