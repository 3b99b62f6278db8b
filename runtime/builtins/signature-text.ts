import type { Builtin, Parameter } from "./declare.ts";

/** As a program declares a parameter. A default that is not one short literal is left to the parameter's description. */
function parameterText(name: string, { type, optional, rest, default: usual }: Parameter): string {
  if (rest) return `...${name}: ${type}`;
  if (!optional && usual === undefined) return `${name}: ${type}`;
  const literal = /^`([^`]+)`$/.exec(usual ?? "")?.[1];
  return `${name}: ${type} = ${literal ?? (/\?|\bnull\b/.test(type) ? "null" : "...")}`;
}

/** `about(question: str, choices: map, default: str?) -> str?`, or `math.pi: float` for a constant. */
export function signatureText({ name, parameters, result }: Builtin): string {
  if (!parameters) return `${name}: ${result}`;
  const texts = Object.entries(parameters).map(([key, parameter]) => parameterText(key, parameter));
  return `${name}(${texts.join(", ")}) -> ${result}`;
}
