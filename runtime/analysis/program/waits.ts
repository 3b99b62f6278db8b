// Only code that may wait is emitted as a generator, which costs several times what a plain call does.

import type { Builtin } from "../../builtins/declare.ts";
import {
  builtinOf,
  type CallGraph,
  type Edge,
  isFunction,
  type Reach,
  runs,
  UNKNOWN_FUNCTION,
} from "../graph/graph.ts";
import type { Lookup } from "./lookup.ts";

export function findWaits(lookup: Lookup, graph: CallGraph, localeWaits: boolean): Reach {
  const isInBrowser = lookup.side === "browser";
  // A page's objects, earlier inputs of the REPL and some builtins supply functions that the program's text does not show.
  const hasForeignFunctions =
    isInBrowser || lookup.names.loaded.interactive || graph.edges.some((edge) => builtinOf(edge)?.lendsFunctions);
  const follows = (edge: Edge) => runs(edge) || ["middleware", "entry", "escape"].includes(edge.label);
  const waitsItself = ({ waits }: Builtin) => waits === "always" || (waits === "with-locale" && localeWaits);
  const waits = (edge: Edge) => {
    const builtin = builtinOf(edge);
    if (builtin) return waitsItself(builtin);
    return edge.to === UNKNOWN_FUNCTION ? hasForeignFunctions : isInBrowser && isFunction(edge.to) && edge.to.server;
  };
  return graph.reach((edge) => follows(edge) && waits(edge), follows);
}
