import { parametersText } from "../analysis/check/calls.ts";
import { describe, holdsRows, type StaticType } from "../analysis/check/static-type.ts";
import { FLOAT, LIST, MAP, NULL, WORD_KINDS } from "../analysis/program/kinds.ts";
import type { Binding } from "../analysis/resolve/names.ts";
import type { Builtin } from "../builtins/declare.ts";
import { signatureText } from "../builtins/signature-text.ts";
import type { FunctionNode, McpMarker, Span, TypeDef } from "../syntax/ast.ts";
import { printType } from "../syntax/print-type.ts";
import type { View } from "./view.ts";

/** What an editor shows of a name. */
export interface Description {
  /** A line of Quillo. */
  readonly heading: string;
  readonly text: string;
  /** Set for a builtin: the name of its reference page. A name from `import js` has none. */
  readonly builtin?: string;
}

export function describeBuiltin(builtin: Builtin): Description {
  const { name, effects, summary, imported } = builtin;
  const heading = signatureText(builtin) + (effects ? ` with ${effects.join(", ")}` : "");
  return { heading, text: summary, builtin: imported ? undefined : name };
}

function mcpText(marker: McpMarker): string {
  if (marker.kind === "resource") return `mcp resource ${JSON.stringify(marker.uri)}`;
  return marker.kind === "tool" ? "mcp" : `mcp ${marker.kind}`;
}

/** With `written`, it shows the parameters' defaults. */
export function functionHeading(fn: FunctionNode, written?: (at: Span) => string): string {
  const opening = [
    fn.server && "server",
    fn.form,
    fn.mcp && mcpText(fn.mcp),
    `${fn.name}(${parametersText(fn, written)})`,
  ];
  const ending = [
    fn.result && `-> ${printType(fn.result)}`,
    fn.error && `! ${printType(fn.error)}`,
    fn.effects && `with ${fn.effects.map(({ name }) => name).join(", ")}`,
  ];
  return [...opening, ...ending].filter(Boolean).join(" ");
}

export const describeType = ({ name, type, doc }: TypeDef): Description => ({
  heading: `type ${name} = ${printType(type)}`,
  text: doc ?? "",
});

const MAX_SHOWN_DEPTH = 3;
const SHOWN_WORDS = ["bool", "int", "dec", "str", "bytes", "html", "fn", "response"] as const;

/** A type that was inferred, as a program would write it. An error that it may be is left out. */
function typeText({ kinds, item, fields }: StaticType, depth = 0): string {
  const inner = (type: StaticType) => typeText(type, depth + 1);
  const entries = () => [...(fields ?? [])].map(([name, type]) => `${name}: ${inner(type())}`).join(", ");
  const isShown = depth < MAX_SHOWN_DEPTH;
  const options = [
    kinds & LIST && (item && isShown ? `list<${inner(item())}>` : "list"),
    kinds & MAP && (fields && isShown ? `{ ${entries()} }` : "map"),
    kinds & FLOAT && "float",
    ...SHOWN_WORDS.filter((word) => kinds & WORD_KINDS[word]),
  ].filter(Boolean);
  if (options.length > 4) return "any";
  return options.length === 1 && kinds & NULL
    ? `${options[0]}?`
    : [...options, kinds & NULL && "null"].filter(Boolean).join(" | ");
}

export const describeField = (name: string, type: StaticType): Description => ({
  heading: `${name}: ${typeText(type)}`,
  text: "",
});

export function describeBinding(view: View, binding: Binding): Description {
  const { declaration, name } = binding;
  if (declaration.kind === "function") return { heading: functionHeading(declaration), text: declaration.doc ?? "" };
  if (declaration.kind === "param" && declaration.type)
    return { heading: `${name}: ${printType(declaration.type)}`, text: declaration.doc ?? "" };
  const { at } = declaration;
  const statement = view
    .nodesAt(at.file, at.start)
    .findLast(
      (node) => node.kind === "let" || node.kind === "state" || (node === declaration && node.kind === "param"),
    );
  const doc = statement && "doc" in statement && statement.at.line === at.line ? statement.doc : null;
  const type = view.typer.ofVariable(binding);
  const kinds = describe(type);
  const keyword = declaration.kind === "state" ? "state " : declaration.kind === "param" ? "" : "let ";
  const written = typeText(type);
  const heading = keyword + name + (written === "" || written === "any" ? "" : `: ${written}`);
  if (holdsRows(type) || type.stored) return { heading: `${keyword}${name}: ${written}`, text: doc ?? "" };
  // Words serve where a type cannot be written, as for a value that is always an error.
  const inWords = written === "" && kinds && kinds !== "a value" && `It is ${kinds}.`;
  return { heading, text: [doc, inWords].filter(Boolean).join("\n\n") };
}
