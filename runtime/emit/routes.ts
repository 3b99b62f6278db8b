import { emptyResultOf, middlewareId } from "../analysis/guards/middleware.ts";
import type { WholeRoute } from "../analysis/resolve/routes.ts";
import { declaredEffects } from "../context/context.ts";
import type { Group, PathSegment } from "../syntax/ast.ts";
import { Body } from "./body.ts";
import { emitReturn } from "./control.ts";
import { emitBoxed } from "./expressions.ts";
import { entryFor, writeFrame } from "./functions.ts";
import { literal } from "./operand.ts";
import { emitQueryPattern, emitRequestPattern, fieldsNamedBy } from "./route-patterns.ts";
import type { Unit } from "./unit.ts";
import { bindVariable, declareVariables, patternVariables } from "./variables.ts";

function segmentData(segment: PathSegment) {
  if (segment.kind === "pathText") return { kind: "text", text: segment.text };
  return segment.kind === "pathRest"
    ? { kind: "rest", name: segment.name }
    : { kind: "parameter", name: segment.name, type: segment.type };
}

/**
 * The data of a route, as in context/definitions.ts. Patterns, middleware and body become one function, so a request
 * pays for no more than its route uses.
 */
export function routeData(unit: Unit, { route, groups, segments }: WholeRoute): string {
  const requests = [...groups, route].flatMap(({ request }) => request ?? []);
  const body = new Body(unit, unit.analysis.waits(route.handler));
  body.line("const request=c.request,allowed=c.effects;let problems=null;");
  writeFrame(body, route.at, null, () => {
    const parameters = segments.filter((segment) => segment.kind !== "pathText");
    const patterns = route.query ? [...requests, route.query] : requests;
    const bindings = [
      ...parameters.map((segment) => unit.names.bindingOf(segment)),
      ...patternVariables(unit, patterns),
    ];
    declareVariables(body, [...new Set(bindings)]);
    for (const [index, segment] of parameters.entries()) bindVariable(body, segment, body.hold(`parameters[${index}]`));
    const misfit = () => `r=${body.call("misfit", "problems")};break body`;
    body.block("patterns:", () => {
      let stepsBefore = 0;
      for (const { request, middleware } of groups) {
        if (request) {
          emitRequestPattern(body, request);
          // The pattern failed, so this group's middleware lacks its variables. That of the enclosing groups can still
          // run.
          body.line(
            `if(problems!==null){if(steps===undefined){${misfit()}}steps=Math.min(steps,${stepsBefore});break patterns}`,
          );
        }
        stepsBefore += middleware.length;
      }
      if (!route.query && !route.request) return;
      body.line("if(steps!==undefined)break patterns;");
      if (route.query) emitQueryPattern(body, route.query);
      if (route.request) emitRequestPattern(body, route.request);
      body.line(`if(problems!==null){${misfit()}}`);
    });
    body.block("middleware:", () => emitMiddleware(body, groups));
    body.line(`if(steps!==undefined){if(problems!==null){${misfit()}}break body}`);
    if (route.handler.effects) body.line(`c.effects&=${declaredEffects(route.handler.effects)};`);
    emitReturn(body, route.handler.body);
  });
  body.line("c.effects=allowed;");
  const place = literal({ file: route.at.file, line: route.at.line });
  const fields = fieldsNamedBy(unit, requests, route.query);
  const handle = `(c,parameters,steps)=>{${entryFor(body, ["parameters", "steps"])}}`;
  return `{method:${literal(route.method)},path:${literal(segments.map(segmentData))},place:${place},fields:${literal(fields)},handle:${handle}}`;
}

function emitMiddleware(body: Body, groups: readonly Group[]): void {
  const { analysis } = body.unit;
  let done = 0;
  for (const group of groups) {
    if (group.effects) body.line(`c.effects&=${declaredEffects(group.effects)};`);
    for (const step of analysis.middlewareOf(group)) {
      body.line(`if(steps===${done++})break middleware;`);
      const empty = emptyResultOf(analysis, step);
      if (typeof empty === "object") body.line("request.lookedUpBy=null;");
      const isLookup =
        typeof empty === "object" ? `request.lookedUpBy===${literal(middlewareId(empty))}` : `${empty === "refuses"}`;
      const answer = body.hold(body.call("middlewareAnswer", emitBoxed(body, step), isLookup)).js;
      body.line(`if(${answer}!==undefined){r=${answer};break body}`);
    }
  }
}
