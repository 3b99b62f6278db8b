// The body of an `http.*` request, for the server and for a page alike.

import { BINARY, type Bytes, concatBytes, isBytes } from "../../values/bytes.ts";
import { refuseError } from "../../values/errors.ts";
import { percentEncoded } from "../../values/escape.ts";
import { fail } from "../../values/failure.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { writeJson } from "../../values/json-write.ts";
import { isList, oneOrMany } from "../../values/list.ts";
import { entriesOf, isMap } from "../../values/map.ts";
import { readOptions } from "../../values/options.ts";
import { textOf } from "../../values/print.ts";
import { Html, type Mask, type Value, type ValueMap } from "../../values/value.ts";

export interface OutgoingBody {
  readonly content: string | Bytes;
  readonly type: string;
  /** The type holds a boundary, so it replaces the program's own `content-type`. */
  readonly isMultipart?: true;
}

export interface BodyTools {
  readonly mask: Mask;
  encodeUtf8(text: string): Bytes;
  /** Hex that no one can guess, so that no content can hold it. */
  boundary(): string;
}

/** A list is sent as its name repeated, and null not at all. */
export const formFieldsOf = (map: ValueMap | undefined): [string, Value][] =>
  entriesOf(map ?? {})
    .flatMap(([name, value]) => oneOrMany(value).map((item): [string, Value] => [name, item]))
    .filter(([, value]) => value !== null);

export const FILE_FIELDS = { filename: { type: "str" }, type: { type: "str" }, content: { type: "str | bytes" } };

export type FileFields = { filename?: string; type?: string; content?: string | Bytes };

/** As browsers write a name: these three characters are escaped, so that it cannot add a header or a part. */
const quoted = (name: string) => `"${name.replace(/["\r\n]/g, encodeURIComponent).replaceAll("\\", "\\\\")}"`;

function fieldText(name: string, value: Value): string {
  refuseError(value);
  if (isBytes(value) || isMap(value) || isList(value)) fail(`the form's field \`${name}\` must be a text or a number`);
  return textOf(value);
}

function partOf([name, value]: [string, Value]): [head: string, content: string | Bytes] {
  const head = `content-disposition: form-data; name=${quoted(name)}`;
  if (!isBytes(value) && !isMap(value)) return [head, fieldText(name, value)];
  const file = isBytes(value) ? { content: value } : readOptions<FileFields>(value, FILE_FIELDS);
  const { filename = name, type = BINARY, content }: FileFields = file ?? {};
  if (content === undefined) fail(`the file \`${name}\` needs a \`content\``);
  if (/[^ -~]/.test(type)) fail(`the type of the file \`${name}\` must be plain ASCII, such as "image/png"`);
  return [`${head}; filename=${quoted(filename)}\r\ncontent-type: ${type}`, content];
}

function multipart(form: ValueMap, tools: BodyTools): OutgoingBody {
  const boundary = tools.boundary();
  const chunks = formFieldsOf(form)
    .map(partOf)
    .flatMap(([head, content]) => [`--${boundary}\r\n${head}\r\n\r\n`, content, "\r\n"]);
  const content = concatBytes(
    [...chunks, `--${boundary}--\r\n`].map((chunk) => (isBytes(chunk) ? chunk : tools.encodeUtf8(chunk))),
  );
  return { content, type: `multipart/form-data; boundary=${boundary}`, isMultipart: true };
}

export const urlEncoded = (form: ValueMap | undefined): string =>
  formFieldsOf(form)
    .map(([name, value]) => `${percentEncoded(name)}=${percentEncoded(fieldText(name, value))}`)
    .join("&");

/** A map is sent as a form if the headers give it a form's content type, and otherwise as JSON. */
export function encodeBody(body: Value, headers: ValueMap | null | undefined, tools: BodyTools): OutgoingBody | null {
  if (body === null) return null;
  if (typeof body === "string") return { content: body, type: "text/plain; charset=utf-8" };
  if (isBytes(body)) return { content: body, type: BINARY };
  if (body instanceof Html) return { content: body.markup, type: "text/html; charset=utf-8" };
  const type = textOf(entriesOf(headers ?? {}).findLast(([name]) => /^content-type$/i.test(name))?.[1] ?? "");
  if (isMap(body) && /^multipart\/form-data/i.test(type)) return multipart(body, tools);
  if (isMap(body) && /^application\/x-www-form-urlencoded/i.test(type)) return { content: urlEncoded(body), type };
  const json = writeJson(body, { mask: tools.mask });
  return json instanceof JsonProblem
    ? fail(`the body cannot be sent: ${json.message}`)
    : { content: json, type: "application/json" };
}
