/** A stretch of `SourceFile.source`. Offsets are UTF-16 units from 0, `end` is exclusive, `line` is `start`'s, from 1. */
export interface Span {
  file: string;
  start: number;
  end: number;
  line: number;
}

interface Base<Kind extends string> {
  kind: Kind;
  at: Span;
}

/** Something that introduces a name. `nameAt` is the name alone. */
interface Named {
  name: string;
  nameAt: Span;
}

/** The `///` lines above it, without their slashes, joined by line breaks. */
interface Documented {
  doc: string | null;
}

export interface SourceFile extends Base<"file"> {
  path: string;
  /** The text that spans count in: no byte order mark, and every line break is `\n`. */
  source: string;
  /** The `//!` lines that open the file. */
  doc: string | null;
  body: Stmt[];
}

// Statements

/** A named function is a statement; a lambda is an expression. Both are a `FunctionNode`. */
export type Stmt = Let | State | Style | TypeDef | Use | Route | Group | Test | Expr;

export type Visibility = "public" | "private";

export interface Let extends Base<"let">, Documented {
  visibility: Visibility;
  pattern: Pattern;
  value: Expr;
}

/** `state x = e` and `~x = e`. */
export interface State extends Base<"state">, Named, Documented {
  value: Expr;
}

export interface Style extends Base<"style"> {
  global: boolean;
  value: Expr;
}

export interface TypeDef extends Base<"typedef">, Named, Documented {
  type: Type;
}

/** `use FILE` (`taken` is null) and `import FILE use a, b as c`. `path` is as written. */
export interface Use extends Base<"use"> {
  path: string;
  pathAt: Span;
  taken: Taken[] | null;
  /** `import js "qrcode" use toString`: `path` names a JavaScript module. */
  isJavaScript?: true;
  /** `import js read_only`: the author says that calls of these names change nothing. */
  isReadOnly?: true;
}

/** `b as c`: `original` is `b`, `name` is `c`. */
export interface Taken extends Base<"taken">, Named {
  original: string;
}

export interface Test extends Base<"test"> {
  name: string;
  handler: FunctionNode;
}

export type HttpMethod = "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS" | "HEAD" | "ANY";

export interface Route extends Base<"route">, Documented {
  method: HttpMethod;
  path: RoutePath;
  query: MapPattern | null;
  request: MapPattern | null;
  /** Holds the body and the `with` list, and has no parameters. */
  handler: FunctionNode;
}

export interface Group extends Base<"group">, Documented {
  path: RoutePath;
  /** Each is a pipe stage whose input is `request`. */
  middleware: Stage[];
  request: MapPattern | null;
  effects: EffectName[] | null;
  members: (Route | Group)[];
}

export interface RoutePath {
  at: Span;
  text: string;
  /** Without empty segments. */
  segments: PathSegment[];
}

export type PathSegment = PathText | PathParam | PathRest;

/** `text` is percent-decoded, as the segments of a request's path are. */
export interface PathText extends Base<"pathText"> {
  text: string;
}

export interface PathParam extends Base<"pathParam">, Named {
  type: "int" | "float" | "dec" | "num" | "str" | "date";
}

/** `*name`. A lone `*` is named `rest`. */
export interface PathRest extends Base<"pathRest">, Named {}

// Functions

export type FunctionForm = "fn" | "view" | "component" | "lambda" | "route" | "test";

/** `fn mcp name`, `fn mcp prompt name` or `fn mcp resource "note://{id}" name`. */
export type McpMarker =
  { readonly kind: "tool" | "prompt" } | { readonly kind: "resource"; readonly uri: string; readonly uriAt: Span };

export interface FunctionNode extends Base<"function">, Documented {
  form: FunctionForm;
  /** Null unless the form is `fn`, `view` or `component`. */
  name: string | null;
  nameAt: Span;
  visibility: Visibility;
  /** `server fn`. */
  server: boolean;
  /** What AI clients are offered the function as. Null without `mcp`. */
  mcp: McpMarker | null;
  params: Param[];
  /** `-> T`, or a lambda's `: T`. */
  result: Type | null;
  /** `! E`. */
  error: Type | null;
  /** Null without a `with`. */
  effects: EffectName[] | null;
  body: Expr;
}

export interface Param extends Base<"param">, Named, Documented {
  type: Type | null;
  fallback: Expr | null;
}

export interface EffectName {
  name: string;
  at: Span;
}

// Expressions

export type Expr =
  | Literal
  | Template
  | Name
  | ListExpr
  | MapExpr
  | Block
  | FunctionNode
  | Unary
  | Binary
  | Logical
  | Ternary
  | Call
  | MethodCall
  | Pipe
  | Index
  | Field
  | Try
  | Assign
  | If
  | While
  | For
  | Match
  | Return
  | Reply
  | Element
  | Invalid;

/** A `-` written directly on a number is part of the literal. */
export type Literal = IntLiteral | FloatLiteral | DecLiteral | StringLiteral | BoolLiteral | NullLiteral;

export interface IntLiteral extends Base<"int"> {
  value: bigint;
}

export interface FloatLiteral extends Base<"float"> {
  value: number;
}

/** `0.40m` has digits 40 and scale 2. */
export interface DecLiteral extends Base<"dec"> {
  digits: bigint;
  scale: number;
}

export interface StringLiteral extends Base<"string"> {
  value: string;
}

export interface BoolLiteral extends Base<"bool"> {
  value: boolean;
}

export interface NullLiteral extends Base<"null"> {}

/** `texts` has one more item than `holes`, and they alternate. */
export interface Template extends Base<"template"> {
  tag: Name | null;
  texts: string[];
  holes: Expr[];
}

export interface Name extends Base<"name"> {
  name: string;
}

export interface Spread extends Base<"spread"> {
  value: Expr;
}

export interface ListExpr extends Base<"list"> {
  items: (Expr | Spread)[];
}

export interface MapExpr extends Base<"map"> {
  entries: (Entry | Spread)[];
}

/** In `{ a }` the value is the name `a`. */
export interface Entry extends Base<"entry"> {
  key: string;
  value: Expr;
}

export interface Block extends Base<"block"> {
  body: Stmt[];
}

export interface Unary extends Base<"unary"> {
  operator: "-" | "!";
  operand: Expr;
}

export type BinaryOperator = "+" | "-" | "*" | "/" | "%" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "..";

export interface Binary extends Base<"binary"> {
  operator: BinaryOperator;
  /** A failure is reported on this line, which in a long expression is not the first. */
  operatorAt: Span;
  left: Expr;
  right: Expr;
}

/** The operators whose right side may not run. */
export interface Logical extends Base<"logical"> {
  operator: "&&" | "||" | "??";
  operatorAt: Span;
  left: Expr;
  right: Expr;
}

export interface Ternary extends Base<"ternary"> {
  condition: Expr;
  whenTrue: Expr;
  whenFalse: Expr;
}

export interface Call extends Base<"call"> {
  callee: Expr;
  args: Expr[];
}

/** `receiver.name(args)`, which covers `db.query(sql)` too. The call's line is `name.at.line`. */
export interface MethodCall extends Base<"method"> {
  receiver: Expr;
  name: Name;
  args: Expr[];
}

/** A call that gets one more argument, before its own. A stage not written as a call (`x | f`) is wrapped in one. */
export type Stage = Call | MethodCall;

/** `x | f(a)?` is a `Try` around the pipe. */
export interface Pipe extends Base<"pipe"> {
  input: Expr;
  stage: Stage;
}

export interface Index extends Base<"index"> {
  target: Expr;
  index: Expr;
}

export interface Field extends Base<"field">, Named {
  target: Expr;
}

/** The postfix `?`. */
export interface Try extends Base<"try"> {
  value: Expr;
}

/** Found only as a statement or as the body after `=>`. */
export interface Assign extends Base<"assign"> {
  operator: "=" | "+=" | "-=";
  target: Name | Field | Index;
  value: Expr;
}

export interface If extends Base<"if"> {
  condition: Expr;
  whenTrue: Block;
  whenFalse: Block | If | null;
}

export interface While extends Base<"while"> {
  condition: Expr;
  body: Block;
}

export interface For extends Base<"for"> {
  pattern: Pattern;
  source: Expr;
  body: Expr;
}

export interface Match extends Base<"match"> {
  subject: Expr;
  arms: Arm[];
}

export interface Arm extends Base<"arm"> {
  pattern: Pattern;
  guard: Expr | null;
  body: Expr;
}

export interface Return extends Base<"return"> {
  value: Expr | null;
}

export interface Reply extends Base<"reply"> {
  status: number;
  value: Expr | null;
}

/** Stands where a syntax error was reported. A tree that holds one is never run. */
export interface Invalid extends Base<"invalid"> {}

// Markup

export interface Element extends Base<"element"> {
  tag: string;
  /** Set when the tag is capitalised, and so calls a view, component or function. */
  view: Name | null;
  /** It is, or is written inside, the root of a feed or a sitemap. No such element is void. */
  isXml: boolean;
  /** In source order. */
  attributes: (Attribute | Spread)[];
  /** A hole is its expression. Comments and empty holes are gone. */
  children: (Text | Expr)[];
}

/**
 * How the value was written:
 * - `flag`: `required`, whose value is the literal `true`
 * - `quoted`, `bare`: `a="x"`, `a=x`, whose value is a string literal
 * - `hole`: `a={e}` and `{a}`
 * - `short`: `.x` (named `class`, which may repeat) and `#x` (named `id`), whose value is a string literal or a template
 */
export type AttributeForm = "flag" | "quoted" | "bare" | "hole" | "short";

export interface Attribute extends Base<"attribute"> {
  name: string;
  form: AttributeForm;
  value: Expr;
}

/** Trimmed, with entities decoded, and not yet escaped. In `script` and `style` it is exactly as written. */
export interface Text extends Base<"text"> {
  value: string;
}

// Types

export type Type = KindType | NamedType | StringType | ListType | RecordType | UnionType;

export type TypeWord =
  | "null"
  | "bool"
  | "int"
  | "float"
  | "dec"
  | "num"
  | "str"
  | "date"
  | "list"
  | "map"
  | "html"
  | "fn"
  | "bytes"
  | "response"
  | "error"
  | "any";

export interface KindType extends Base<"kindType"> {
  name: TypeWord;
  /** The `T` of `error(T)`, which only a builtin's signature can write. */
  payload?: Type;
}

export interface NamedType extends Base<"namedType"> {
  name: string;
}

export interface StringType extends Base<"stringType"> {
  value: string;
}

export interface ListType extends Base<"listType"> {
  item: Type;
}

export interface RecordType extends Base<"recordType"> {
  fields: RecordField[];
}

export interface RecordField extends Base<"recordField">, Named, Documented {
  type: Type;
  fallback: Expr | null;
  /** The map after each `where`. */
  constraints: Expr[];
}

/** Never nested. `T?` is the union of `T` and `null`. */
export interface UnionType extends Base<"unionType"> {
  options: Type[];
}

// Patterns

export type Pattern =
  | WildcardPattern
  | NamePattern
  | LiteralPattern
  | TypePattern
  | ListPattern
  | MapPattern
  | OrPattern
  | AsPattern
  | RepeatedPattern;

export interface WildcardPattern extends Base<"wildcardPattern"> {}

export interface NamePattern extends Base<"namePattern">, Named {}

export interface LiteralPattern extends Base<"literalPattern"> {
  value: Literal;
}

/** `optional` is the `?` of `T?`. */
export interface TypePattern extends Base<"typePattern"> {
  type: KindType | NamedType | ListType;
  optional: boolean;
}

export interface ListPattern extends Base<"listPattern"> {
  items: Pattern[];
  /** `..more`; a lone `..` is a wildcard. */
  rest: NamePattern | WildcardPattern | null;
}

export interface MapPattern extends Base<"mapPattern"> {
  entries: EntryPattern[];
}

/** `a.b: p = e` has the keys `a` and `b`, and the name `b`. */
export interface EntryPattern extends Base<"entryPattern">, Named {
  keys: string[];
  pattern: Pattern | null;
  fallback: Expr | null;
  /** Whether `name` becomes a variable: there is no pattern, or one of types alone. */
  binds: boolean;
}

export interface OrPattern extends Base<"orPattern"> {
  options: Pattern[];
}

export interface AsPattern extends Base<"asPattern">, Named {
  pattern: Pattern;
}

/** `[T]` under a route's `query`, `form` or `files`: every value sent under the name. */
export interface RepeatedPattern extends Base<"repeatedPattern"> {
  item: Pattern;
}

export type Node =
  | SourceFile
  | Stmt
  | Taken
  | PathSegment
  | Param
  | Spread
  | Entry
  | Arm
  | Attribute
  | Text
  | Type
  | RecordField
  | Pattern
  | EntryPattern;

/**
 * The nodes that do not branch, loop, leave early or put off a function's body. An analysis that follows the order of
 * execution ends its switch with `node satisfies Sequential`. So a new statement or expression does not compile until
 * it is listed here or has a case in each such analysis.
 */
export type Sequential =
  | Exclude<Node, Stmt>
  | Literal
  | Template
  | Name
  | ListExpr
  | MapExpr
  | Block
  | Unary
  | Binary
  | Call
  | MethodCall
  | Pipe
  | Index
  | Field
  | Assign
  | Element
  | Invalid
  | Let
  | State
  | Style
  | TypeDef
  | Use
  | Route
  | Group
  | Test;
