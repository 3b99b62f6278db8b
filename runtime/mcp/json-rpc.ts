import { parseJson } from "../values/json-parse.ts";
import { JsonProblem } from "../values/json-problem.ts";
import { writeJson } from "../values/json-write.ts";
import { entryOf, isMap } from "../values/map.ts";
import { isInt } from "../values/numbers.ts";
import type { Int, Value, ValueMap } from "../values/value.ts";

// Messages are read as Quillo values and written as text, so that an int keeps all 64 bits both ways.

const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
export const HEADER_MISMATCH = -32020;
export const UNSUPPORTED_VERSION = -32022;
/** Before revision 2026-07-28, which uses `INVALID_PARAMS` for it. */
export const RESOURCE_NOT_FOUND = -32002;
/** Quillo's own code, outside the reserved range. The HTTP status tells the cause. */
export const TURNED_AWAY = -31000;

export type RequestId = string | Int;

export interface RpcRequest {
  readonly kind: "request";
  readonly id: RequestId;
  readonly method: string;
  readonly params: ValueMap;
}

export interface RpcNotification {
  readonly kind: "notification";
  readonly method: string;
  readonly params: ValueMap;
}

/** A client's answer to one of the server's own requests. */
export interface RpcResponse {
  readonly kind: "response";
  readonly id: RequestId | null;
  /** Null if the client answered with an error. */
  readonly result: Value;
}

export type Message = RpcRequest | RpcNotification | RpcResponse;

interface ErrorDetails {
  /** Over HTTP. */
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly data?: object;
}

export class RpcError {
  constructor(
    readonly code: number,
    readonly message: string,
    readonly details: ErrorDetails = {},
  ) {}
}

export const malformed = (code: number, message: string, data?: object): RpcError =>
  new RpcError(code, message, { status: 400, data });

/** An entry of something that should be a map; null if it is not one, or has none. */
export const member = (map: Value, key: string): Value => (isMap(map) ? (entryOf(map, key) ?? null) : null);

export function textMember(map: Value, key: string): string | null {
  const value = member(map, key);
  return typeof value === "string" ? value : null;
}

export function idMember(map: Value, key = "id"): RequestId | null {
  const id = member(map, key);
  return typeof id === "string" || isInt(id) ? id : null;
}

/** The request that a `notifications/cancelled` names; null for any other notification. */
export const cancelledId = ({ method, params }: RpcNotification): RequestId | null =>
  method === "notifications/cancelled" ? idMember(params, "requestId") : null;

export function parseBody(text: string): Value {
  // Some shells put a byte order mark before what they pipe or save.
  const body = parseJson(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  if (body instanceof JsonProblem) throw malformed(PARSE_ERROR, `the message is not JSON: ${body.message}`);
  return body;
}

export function readMessage(value: Value): Message {
  if (!isMap(value) || member(value, "jsonrpc") !== "2.0") {
    throw malformed(INVALID_REQUEST, 'a message is an object with "jsonrpc": "2.0"');
  }
  const id = idMember(value);
  const method = entryOf(value, "method");
  if (method === undefined && (entryOf(value, "result") === undefined) !== (entryOf(value, "error") === undefined)) {
    return { kind: "response", id, result: member(value, "result") };
  }
  if (typeof method !== "string") throw malformed(INVALID_REQUEST, "`method` must be a string");
  const params = member(value, "params") ?? {};
  if (!isMap(params)) throw malformed(INVALID_REQUEST, "`params` must be an object");
  if (id !== null) return { kind: "request", id, method, params };
  if (entryOf(value, "id") !== undefined) throw malformed(INVALID_REQUEST, "`id` must be a string or an integer");
  return { kind: "notification", method, params };
}

/** For a value that was read from JSON, or is known to be plain data. */
export const jsonOf = (value: Value): string => writeJson(value) as string;

export const idText = (id: RequestId): string => (typeof id === "string" ? JSON.stringify(id) : `${id}`);

/** JSON that has been written already, such as a tool's typed result. It may stand for a whole field of a `Result`. */
export class JsonText {
  constructor(readonly text: string) {}
}

/** What a method gives: data that `JSON.stringify` can write. A field that is undefined is left out. */
export interface Result {
  readonly [field: string]: unknown;
  readonly _meta?: ValueMap;
}

/** The response to a request. The result has the fields of every part, and no two parts may share a field. */
export function resultText(id: RequestId, ...parts: readonly Readonly<Record<string, unknown>>[]): string {
  let fields = "";
  for (const part of parts) {
    for (const name in part) {
      const value = part[name];
      if (value !== undefined) {
        fields += `${fields && ","}"${name}":${value instanceof JsonText ? value.text : JSON.stringify(value)}`;
      }
    }
  }
  return `{"jsonrpc":"2.0","id":${idText(id)},"result":{${fields}}}`;
}

export const notificationText = (method: string, params: ValueMap): string =>
  jsonOf({ jsonrpc: "2.0", method, params });

/** MCP's schema has no null id: one that could not be read is left out. */
export function errorText(id: RequestId | null, { code, message, details }: RpcError): string {
  const error = JSON.stringify({ code, message, data: details.data });
  return `{"jsonrpc":"2.0",${id === null ? "" : `"id":${idText(id)},`}"error":${error}}`;
}

const MAX_ECHOED = 100;

/** Something that the client sent, made short enough to repeat in a message. */
export const echoed = (text: string): string =>
  JSON.stringify(text.length > MAX_ECHOED ? `${[...text.slice(0, MAX_ECHOED)].slice(0, -1).join("")}...` : text);
