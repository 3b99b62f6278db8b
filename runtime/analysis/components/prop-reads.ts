// Which parts of a prop its component reads. Only those are written into the page, so that
// `<Card member={row}/>` does not publish the row's other columns.

import { parameterAt } from "../../builtins/declare.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Expr, FunctionNode, Node, Param, Pattern } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { parentsOf } from "../program/parents.ts";
import type { Binding } from "../resolve/names.ts";

/** "whole": the value is used in a way that may show any part of it. */
export type Reads = "whole" | { readonly fields: ReadonlyMap<string, Reads>; readonly items: Reads | null };

const NOTHING: Reads = { fields: new Map(), items: null };
const ofField = (name: string, reads: Reads): Reads => ({ fields: new Map([[name, reads]]), items: null });
const ofItems = (items: Reads): Reads => ({ fields: new Map(), items });

function both(a: Reads, b: Reads): Reads {
  if (a === "whole" || b === "whole") return "whole";
  const fields = new Map(a.fields);
  for (const [name, reads] of b.fields) fields.set(name, both(fields.get(name) ?? NOTHING, reads));
  return { fields, items: a.items && b.items ? both(a.items, b.items) : (a.items ?? b.items) };
}

const all = (reads: readonly Reads[]): Reads => reads.reduce(both, NOTHING);

export class PropReads {
  private readonly parents: ReadonlyMap<Node, Node>;
  private readonly known = new Map<Binding, Reads>();

  constructor(private readonly analysis: ProgramAnalysis) {
    this.parents = parentsOf(analysis);
  }

  ofParameter(parameter: Param | undefined): Reads {
    return parameter ? this.ofVariable(this.analysis.names.bindingOf(parameter)) : NOTHING;
  }

  private ofVariable(binding: Binding): Reads {
    const known = this.known.get(binding);
    if (known) return known;
    // Store "whole" first: a function that passes a part of its argument to itself may read to any depth.
    this.known.set(binding, "whole");
    const uses = binding.references.filter((name) => !this.analysis.names.written.has(name));
    const reads = all(uses.map((name) => this.ofValue(name)));
    this.known.set(binding, reads);
    return reads;
  }

  private ofPattern(pattern: Pattern): Reads {
    const { names } = this.analysis;
    if (pattern.kind === "wildcardPattern") return NOTHING;
    if (pattern.kind === "namePattern") return this.ofVariable(names.bindingOf(pattern));
    if (pattern.kind !== "mapPattern") return "whole";
    const entries = pattern.entries.map((entry) => {
      const bound = entry.binds ? this.ofVariable(names.bindingOf(entry)) : NOTHING;
      const reads = both(bound, entry.pattern ? this.ofPattern(entry.pattern) : NOTHING);
      return entry.keys.reduceRight((inner, key) => ofField(key, inner), reads);
    });
    return all(entries);
  }

  /** What the code around an expression reads of its value. Any use that is not listed here may read it all. */
  private ofValue(node: Expr): Reads {
    const parent = this.parents.get(node);
    if (parent && isCall(parent)) return this.ofArgument(this.analysis.callOf(parent), node);
    switch (parent?.kind) {
      case "field":
        return both(ofField(parent.name, this.ofValue(parent)), parent.name === "len" ? ofItems(NOTHING) : NOTHING);
      case "index":
        if (parent.target !== node) return "whole";
        return parent.index.kind === "string"
          ? ofField(parent.index.value, this.ofValue(parent))
          : ofItems(this.ofValue(parent));
      case "for":
        return parent.source === node ? ofItems(this.ofPattern(parent.pattern)) : "whole";
      case "let":
        return this.ofPattern(parent.pattern);
      case "state":
        return this.ofVariable(this.analysis.names.bindingOf(parent));
      case "try":
        return this.ofValue(parent);
      case "logical":
        return parent.operator === "&&" && parent.left === node ? NOTHING : this.ofValue(parent);
      case "if":
      case "ternary":
        return parent.condition === node ? NOTHING : this.ofValue(parent);
      case "unary":
        return parent.operator === "!" ? NOTHING : "whole";
      case "binary":
        return parent.left.kind === "null" || parent.right.kind === "null" ? NOTHING : "whole";
      case "attribute": {
        const element = this.parents.get(parent);
        const view = element?.kind === "element" && element.view && this.analysis.namedFunctionOf(element.view);
        const parameter = view ? view.params.find(({ name }) => name === parent.name) : undefined;
        return parameter && !parameter.type ? this.ofParameter(parameter) : "whole";
      }
      default:
        return "whole";
    }
  }

  private ofArgument({ node, callee, args }: CallShape, argument: Expr): Reads {
    const index = args.indexOf(argument);
    if (index >= 0 && callee.kind === "function") return this.ofCallee(callee.fn, index);
    if (index !== 0 || callee.kind !== "builtin") return "whole";
    if (isIntrinsic(callee, "len")) return ofItems(NOTHING);
    const { resultHolds, result } = callee.builtin;
    const takesItem = parameterAt(callee.builtin, 1)?.callback?.arguments?.[0] === "item";
    const callback =
      takesItem && args[1] && (this.analysis.lambdaOf(args[1]) ?? this.analysis.namedFunctionOf(args[1]));
    if (!callback) return "whole";
    const byCallback = ofItems(this.ofCallee(callback, 0));
    if (resultHolds === "same-items") return both(byCallback, this.ofValue(node));
    if (resultHolds === "one-item") return both(byCallback, ofItems(this.ofValue(node)));
    return resultHolds === "callback-results" || result === "bool" || result === "int" ? byCallback : "whole";
  }

  /** A server fn is sent its whole argument, and a parameter's type may test fields that the code never names. */
  private ofCallee(fn: FunctionNode, index: number): Reads {
    return fn.server || fn.params[index]?.type ? "whole" : this.ofParameter(fn.params[index]);
  }
}
