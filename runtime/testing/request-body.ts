// The body of a visitor's request, from the options of its call.

import { BINARY, type Bytes, isBytes } from "../values/bytes.ts";
import { fail } from "../values/failure.ts";
import { JsonProblem } from "../values/json-problem.ts";
import { writeJson } from "../values/json-write.ts";
import { isMap } from "../values/map.ts";
import { readOptions } from "../values/options.ts";
import { nestedText, textOf } from "../values/print.ts";
import { utf8Length } from "../values/text.ts";
import type { Value, ValueMap } from "../values/value.ts";
import { TEXT } from "../web/answer.ts";
import { FILE_FIELDS, type FileFields, formFieldsOf } from "../web/client/outgoing-body.ts";
import type { FilePart, FormPart } from "../web/messages.ts";
import { URLENCODED } from "../web/request/body.ts";

export interface RequestBody {
  readonly type?: string;
  readonly body: string | Bytes;
  readonly parts?: FormPart[];
  /** For the transcript. */
  readonly shown: string;
}

export function jsonText(value: Value): string {
  const text = writeJson(value);
  return text instanceof JsonProblem ? fail(text.message) : text;
}

function filePart([name, file]: [string, Value]): FilePart {
  if (!isMap(file)) fail(`the file \`${name}\` must be a map such as { filename: "a.txt", content: "..." }`);
  const { filename = name, type = "text/plain", content = "" } = readOptions<FileFields>(file, FILE_FIELDS) ?? {};
  return { name, filename, type, size: isBytes(content) ? content.length : utf8Length(content), content };
}

export interface BodyOptions {
  readonly form?: ValueMap;
  readonly files?: ValueMap;
  readonly json?: Value;
  readonly body?: string | Bytes;
}

export function requestBody({ form, files, json, body: text }: BodyOptions): RequestBody {
  if ([form ?? files, json, text].filter((given) => given !== undefined).length > 1) {
    fail("a request has one body: give `form` (with or without `files`), `json` or `body`");
  }
  if (json !== undefined) return { type: "application/json", body: jsonText(json), shown: jsonText(json) };
  if (isBytes(text)) return { type: BINARY, body: text, shown: `(${text.length} bytes)` };
  if (text !== undefined) return { type: TEXT, body: text, shown: nestedText(text) };

  const fields = formFieldsOf(form).map(([name, value]) => ({ name, value: textOf(value) }));
  const uploads = formFieldsOf(files).map(filePart);
  const shown = [
    ...fields.map(({ name, value }) => `${name}=${/^[^\s"]+$/.test(value) ? value : nestedText(value)}`),
    ...uploads.map(({ name, filename }) => `${name}=@${filename}`),
  ].join(" ");
  if (files) return { type: "multipart/form-data; boundary=part", body: "", parts: [...fields, ...uploads], shown };
  const body = fields.map(({ name, value }) => `${encodeURIComponent(name)}=${encodeURIComponent(value)}`).join("&");
  return { type: form && URLENCODED, body, shown };
}
