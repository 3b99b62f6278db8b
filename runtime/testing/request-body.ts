// The body of a visitor's request, from the options of its call.

import { type Bytes, isBytes } from "../values/bytes.ts";
import { fail } from "../values/failure.ts";
import { JsonProblem } from "../values/json-problem.ts";
import { writeJson } from "../values/json-write.ts";
import { isList, itemsOf } from "../values/list.ts";
import { entriesOf, isMap } from "../values/map.ts";
import { readOptions } from "../values/options.ts";
import { nestedText, textOf } from "../values/print.ts";
import { utf8Length } from "../values/text.ts";
import type { Value, ValueMap } from "../values/value.ts";
import type { FilePart, FormPart } from "../web/messages.ts";

export interface RequestBody {
  readonly type?: string;
  readonly body: string;
  readonly parts?: FormPart[];
  /** For the transcript. */
  readonly shown: string;
}

export function jsonText(value: Value): string {
  const text = writeJson(value);
  return text instanceof JsonProblem ? fail(text.message) : text;
}

/** A list is sent as its name repeated, and null not at all. */
const fieldsOf = (map: ValueMap | undefined): [string, Value][] =>
  entriesOf(map ?? {})
    .flatMap(([name, value]) => (isList(value) ? itemsOf(value) : [value]).map((item): [string, Value] => [name, item]))
    .filter(([, value]) => value !== null);

const FILE = { filename: { type: "str" }, type: { type: "str" }, content: { type: "str | bytes" } };

type FileOptions = { filename?: string; type?: string; content?: string | Bytes };

function filePart([name, file]: [string, Value]): FilePart {
  if (!isMap(file)) fail(`the file \`${name}\` must be a map such as { filename: "a.txt", content: "..." }`);
  const { filename = name, type = "text/plain", content = "" } = readOptions<FileOptions>(file, FILE) ?? {};
  return { name, filename, type, size: isBytes(content) ? content.length : utf8Length(content), content };
}

export interface BodyOptions {
  readonly form?: ValueMap;
  readonly files?: ValueMap;
  readonly json?: Value;
  readonly body?: string;
}

export function requestBody({ form, files, json, body: text }: BodyOptions): RequestBody {
  if ([form ?? files, json, text].filter((given) => given !== undefined).length > 1) {
    fail("a request has one body: give `form` (with or without `files`), `json` or `body`");
  }
  if (json !== undefined) return { type: "application/json", body: jsonText(json), shown: jsonText(json) };
  if (text !== undefined) return { type: "text/plain; charset=utf-8", body: text, shown: nestedText(text) };

  const fields = fieldsOf(form).map(([name, value]) => ({ name, value: textOf(value) }));
  const uploads = fieldsOf(files).map(filePart);
  const shown = [
    ...fields.map(({ name, value }) => `${name}=${/^[^\s"]+$/.test(value) ? value : nestedText(value)}`),
    ...uploads.map(({ name, filename }) => `${name}=@${filename}`),
  ].join(" ");
  if (files) return { type: "multipart/form-data; boundary=part", body: "", parts: [...fields, ...uploads], shown };
  const body = fields.map(({ name, value }) => `${encodeURIComponent(name)}=${encodeURIComponent(value)}`).join("&");
  return { type: form && "application/x-www-form-urlencoded", body, shown };
}
