import type { Problem, Route } from "../../context/definitions.ts";
import { entryOf, isMap } from "../../values/map.ts";
import type { WebRequest } from "./request.ts";

/** A route whose path and method fit a request, but whose patterns do not. */
export interface Misfit {
  readonly route: Route;
  readonly problems: readonly Problem[];
}

function fieldsSent(request: WebRequest, { fields }: Route): number {
  const wasSent = ([part, name]: Route["fields"][number]) => {
    const sent = request.field(part);
    return isMap(sent) && (entryOf(sent, name) ?? entryOf(sent, `${name}[]`)) !== undefined;
  };
  return fields.filter(wasSent).length;
}

/** The one that the visitor more likely meant: more of its fields were sent, or else fewer are wrong. */
export function closerMisfit(request: WebRequest, earlier: Misfit | null, later: Misfit): Misfit {
  if (earlier === null) return later;
  const lead = fieldsSent(request, later.route) - fieldsSent(request, earlier.route);
  return (lead || earlier.problems.length - later.problems.length) > 0 ? later : earlier;
}
