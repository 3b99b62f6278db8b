import { oneOrMany } from "../../values/list.ts";
import { entriesOf, isMap, mapFrom, sizeOf } from "../../values/map.ts";
import { accepts } from "../../values/types.ts";
import type { Value, ValueMap } from "../../values/value.ts";
import { type Block, type ContentWriter, textBlock } from "../content.ts";
import { INTERNAL_ERROR, INVALID_PARAMS, member, type Result, RpcError } from "../json-rpc.ts";
import { isRequired } from "../schema.ts";
import { type CallError, Primitive } from "./primitive.ts";

interface PromptMessage {
  readonly role: "user" | "assistant";
  readonly content: Block;
}

/** `{ role, content }` says who speaks. Any other value is said by the user. */
function messagesOf(writer: ContentWriter, value: Value): PromptMessage[] {
  const isMessage =
    isMap(value) && sizeOf(value) === 2 && member(value, "role") !== null && member(value, "content") !== null;
  if (!isMessage) return [{ role: "user", content: writer.block(value) }];
  const role = member(value, "role");
  if (role !== "user" && role !== "assistant") throw writer.unsendable('a message\'s `role` is "user" or "assistant"');
  return writer.blocks(member(value, "content")).map((content) => ({ role, content }));
}

export class Prompt extends Primitive {
  protected details(): Record<string, Value> {
    const parameters = this.endpoint.parameters.map((field) => ({
      name: field.name,
      ...(field.description !== null && { description: field.description }),
      required: isRequired(field),
    }));
    return { arguments: parameters };
  }

  /** Clients send an input that the person left blank as "", which for an optional parameter means "none". */
  withoutBlanks(given: ValueMap): ValueMap {
    const needsBlank = (key: string) =>
      this.endpoint.parameters.some((field) => field.name === key && isRequired(field) && accepts(field.type, ""));
    return mapFrom(entriesOf(given).filter(([key, value]) => value !== "" || needsBlank(key)));
  }

  result(writer: ContentWriter, value: Value, notes: readonly string[]): Result {
    if (value === null) throw writer.unsendable("a prompt gives a str or a list of messages, not null");
    const messages = oneOrMany(value).flatMap((item) => messagesOf(writer, item));
    for (const note of notes) messages.push({ role: "user", content: textBlock(note) });
    return { description: this.description ?? undefined, messages };
  }

  errorResult({ text, cause }: CallError): Result {
    throw new RpcError(cause === "internal" ? INTERNAL_ERROR : INVALID_PARAMS, text);
  }
}
