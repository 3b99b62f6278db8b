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
  hint: "put the text in a hole, as in `<p>{text}</p>`, or pass it through `markdown`, or `escape` if it is no link's address; for HTML that you trust or have sanitized, use `html_unchecked`",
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

export const contentTypeOpen = defineError("content_type_open", (source: string) => ({
  message: `this text is sent with a content type from ${source}, so it may run as a page of this site`,
  hint: "send it as `bytes(...)`, in which no script can run, or write the content type yourself",
}));

export const uploadAsPage = defineError("upload_as_page", (source: string) => ({
  message: `this sends text from ${source} as a page of this site, and it may be a visitor's upload`,
  hint: "send it as `bytes(...)`, in which no script can run; for a page that you trust, use `raw`",
}));

const DECLARE_FIELDS =
  "declare the fields that the page may see, as in `-> list<{ id: int, name: str }>`, or list the columns";

export const rowsUndeclared = defineWarning("rows_undeclared", (name: string, query: string) => ({
  message: `\`${name}\` sends the browser every column that the \`*\` of ${query} finds`,
  hint: DECLARE_FIELDS,
}));

export const secretSent = defineError("secret_sent", (name: string, query: string) => ({
  message: `\`${name}\` sends the browser a column named like a secret, which the \`*\` of ${query} finds`,
  hint: DECLARE_FIELDS,
}));

export const passwordSent = defineError("password_sent", (sender: string, query: string) => ({
  message: `\`${sender}\` sends a password's hash or a token that opens an account, which the \`*\` of ${query} finds`,
  hint: "list the columns that the caller may see; if it may see that one too, name it among them",
}));
