import { defineError, defineWarning } from "../../syntax/diagnostic.ts";

const SQL_HINT = "write `?` and pass the value after the SQL; for a column or table, use `sql_name`";

export const sqlInjection = defineError("sql_injection", (source: string) => ({
  message: `this SQL is built from ${source}, which the caller controls`,
  hint: SQL_HINT,
}));

export const sqlBuilt = defineError("sql_built", (source: string) => ({
  message: `this SQL is built from ${source}, which is not written in the program`,
  hint: `${SQL_HINT}; for SQL that you trust as you do the program, use \`sql_unchecked\``,
}));

export const markupInjection = defineError("markup_injection", (source: string, callee: string) => ({
  message: `\`${callee}\` makes markup of ${source}, which the caller controls`,
  hint: "put the text in a hole, as in `<p>{text}</p>`, or pass it through `markdown` or `escape`; for text that a sanitizer has cleaned, use `html_unchecked`",
}));

export const redirectOpen = defineError("redirect_open", (source: string) => ({
  message: `the site that this redirects to is chosen by ${source}, which the caller controls`,
  hint: 'write `local_path(address) ?? "/"`, or start the address with a path of your own, such as `/notes/`',
}));

export const scriptSourceOpen = defineError("script_source_open", (source: string) => ({
  message: `the site that this page's scripts come from is chosen by ${source}, which the caller controls`,
  hint: "start the address with a path of your own, such as `/scripts/`, or choose it from a map of known ones",
}));

export const requestForgery = defineError("request_forgery", (source: string, callee: string) => ({
  message: `the host that \`${callee}\` calls is chosen by ${source}, which the caller controls`,
  hint: "write the host and the `/` after it yourself, or pass the option `public_only: true`",
}));

export const styleEscaped = defineWarning("style_escaped", () => ({
  message: "this is not CSS that the program wrote, so it is escaped and adds no declarations or rules",
  hint: "put single values after a property's colon; for CSS that you trust as you do the program, use `raw`",
}));
