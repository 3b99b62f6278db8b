// `#language`: the syntax, the builtins' declarations and the editor's services, for the site and the tools.
// It runs in Node and in a browser.

export { namesIn } from "../analysis/database/schema.ts";
export type { Builtin, Option, Parameter } from "../builtins/declare.ts";
export { signatureText } from "../builtins/signature-text.ts";
export type { InspectSql } from "../context/sql-inspection.ts";
export { type Formatted, formatSource } from "../format/format.ts";
export { loadSqlInspector } from "../hosts/sandbox/wasm-inspector.ts";
export { LanguageService } from "../language-service/service.ts";
export type { Expr, Span } from "../syntax/ast.ts";
export type { Level } from "../syntax/diagnostic.ts";
export { parse } from "../syntax/parse.ts";
export { walk } from "../syntax/walk.ts";
export { CONTEXTUAL_WORDS, KEYWORDS, SYMBOLS } from "../syntax/words.ts";
export { BUILTINS_WITH_TESTING } from "../testing/builtins.ts";
export { MAIN_FILE, SCENARIO, SETUP } from "../testing/example.ts";
