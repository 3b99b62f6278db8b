import type { Steps } from "../../context/waiting.ts";
import type { Type } from "../../values/types.ts";
import type { Value, ValueMap } from "../../values/value.ts";
import type { Exchange } from "../exchange.ts";
import { visibleAmong } from "../hooks.ts";
import { INVALID_PARAMS, member, type Result, RpcError, textMember } from "../json-rpc.ts";
import { alternatives, literalsOf } from "../schema.ts";
import type { Catalog } from "./catalog.ts";
import type { Primitive } from "./primitive.ts";

/** The protocol's own limit. */
const MAX_VALUES = 100;

function referredTo({ prompts, resources }: Catalog, ref: Value): Primitive[] {
  const type = member(ref, "type");
  if (type === "ref/prompt") return prompts.filter(({ name }) => name === member(ref, "name"));
  return type === "ref/resource" ? resources.filter(({ uri }) => uri === member(ref, "uri")) : [];
}

const valuesOfType = (type: Type) => [
  ...literalsOf(type),
  ...(alternatives(type).some(({ kind }) => kind === "bool") ? ["true", "false"] : []),
];

/** `completion/complete`: the values that a parameter's type lists, those that begin with the typed text first. */
export function* complete(exchange: Exchange, params: ValueMap): Steps<Result> {
  const catalog = exchange.ctx.program.mcp.catalog;
  const [primitive] = yield* visibleAmong(exchange, referredTo(catalog, member(params, "ref")));
  if (!primitive) throw new RpcError(INVALID_PARAMS, "`ref` names no prompt or resource template");
  const argument = member(params, "argument");
  const typed = textMember(argument, "value")?.toLowerCase() ?? "";
  const parameter = primitive.endpoint.parameters.find(({ name }) => name === member(argument, "name"));
  const isLater = (value: string) => Number(!value.toLowerCase().startsWith(typed));
  const values = (parameter ? valuesOfType(parameter.type) : [])
    .filter((value) => value.toLowerCase().includes(typed))
    .sort((a, b) => isLater(a) - isLater(b));
  return {
    completion: { values: values.slice(0, MAX_VALUES), total: values.length, hasMore: values.length > MAX_VALUES },
  };
}
