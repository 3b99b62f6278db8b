import { type Edge, isFunction, isVariable, nameCalled, runs } from "../graph/graph.ts";
import { boundNames } from "../program/patterns.ts";
import type { Binding } from "../resolve/names.ts";
import { nameBeforeLet } from "./catalogue.ts";
import type { Checker } from "./checker.ts";

/** Finds top-level calls that reach a top-level variable whose `let` is still to come. */
export function checkPrematureCalls({ analysis: { graph }, names, report }: Checker): void {
  const callsFunction = (edge: Edge) => runs(edge) && isFunction(edge.to);
  for (const file of names.files) {
    /**
     * Where each variable's `let` ends. The last comes first, so that a function is reported for the latest variable
     * that it needs.
     */
    const ends = new Map<Binding, number>();
    for (const statement of file.body.toReversed()) {
      for (const bound of statement.kind === "let" ? boundNames(statement.pattern) : [])
        if (names.bindingOf(bound).declaration === bound) ends.set(names.bindingOf(bound), statement.at.end);
    }
    const uses = [...ends.keys()].flatMap((variable) => graph.edgesTo(variable)).filter(({ from }) => isFunction(from));
    const { goals } = graph.reach(uses, callsFunction);
    for (const edge of graph.edgesFrom(file).filter(callsFunction)) {
      const needed = goals.get(edge.to)?.to ?? null;
      if (isVariable(needed) && (ends.get(needed) as number) > edge.at.start)
        report(nameBeforeLet(edge.at, needed.name, needed.declaration.at.line, nameCalled(edge)));
    }
  }
}
