import { Reply } from "../../context/signals.ts";
import { equals } from "../../values/compare.ts";
import { parseJson } from "../../values/json-parse.ts";
import { JsonProblem } from "../../values/json-problem.ts";
import { mapFrom } from "../../values/map.ts";
import type { Value, ValueMap } from "../../values/value.ts";
import type { FilePart, HttpRequest } from "../messages.ts";
import { hasOnlyUtf8Escapes, type Pair, parsePairs } from "./url-text.ts";

export const URLENCODED = "application/x-www-form-urlencoded";
export const MULTIPART = "multipart/form-data";

export const MAX_FORM_FIELDS = 100_000;

export const mediaTypeOf = (contentType = ""): string => contentType.split(";", 1)[0].trim().toLowerCase();

const isJsonType = (mediaType: string): boolean => mediaType === "application/json" || mediaType.endsWith("+json");

export type Upload = { field: string; filename: string; type: string; size: number };

/** The last segment of a name that a client chose, safe to put at the end of a path. */
function bareName(filename: string): string {
  const name = filename.slice(Math.max(filename.lastIndexOf("/"), filename.lastIndexOf("\\")) + 1);
  return name.replace(/\p{Cc}/gu, "").replace(/^\.\.?$/, "");
}

/**
 * Drops the line breaks at the end of a form that was sent from a file, as by `curl --data-binary`. A value's own would
 * be escaped.
 */
function withoutLastLines(form: string): string {
  const end = form.trimEnd().length;
  return form.slice(0, end + form.slice(end).search(/[\r\n]|$/));
}

/** What a request's body holds as JSON, a form or uploads. */
export class RequestBody {
  readonly mediaType: string;
  /** Why a body that says it is JSON could not be parsed. */
  jsonProblem: string | null = null;
  private knownJson: Value | undefined = undefined;
  private knownPairs: Pair[] | null = null;
  private knownForm: ValueMap | null = null;
  private knownFiles: ValueMap | null = null;
  private knownUploads: Map<Upload, FilePart> | null = null;

  constructor(private readonly message: HttpRequest) {
    this.mediaType = mediaTypeOf(message.headers["content-type"]);
  }

  json(): Value {
    if (this.knownJson !== undefined) return this.knownJson;
    const { body, textProblem } = this.message;
    const isJson = this.mediaType === "" ? /^\s*[{[]/.test(body) : isJsonType(this.mediaType);
    const parsed = isJson && !textProblem ? parseJson(body) : null;
    if (isJson) this.jsonProblem = parsed instanceof JsonProblem ? parsed.message : (textProblem ?? null);
    this.knownJson = parsed instanceof JsonProblem ? null : parsed;
    return this.knownJson;
  }

  pairs(): Pair[] {
    this.knownPairs ??= this.readPairs();
    return this.knownPairs;
  }

  form(): ValueMap {
    this.knownForm ??= mapFrom(this.pairs());
    return this.knownForm;
  }

  uploads(): Upload[] {
    return [...this.parts().keys()];
  }

  files(): ValueMap {
    if (this.knownFiles !== null) return this.knownFiles;
    const byField = new Map<string, Upload[]>();
    for (const upload of this.uploads()) {
      if (!byField.get(upload.field)?.push(upload)) byField.set(upload.field, [upload]);
    }
    this.knownFiles = mapFrom([...byField].map(([field, all]) => [field, all.length === 1 ? all[0] : all]));
    return this.knownFiles;
  }

  /**
   * The content behind an entry of `request.files`. An equal copy of the entry works too, unless two uploads are
   * equal.
   */
  contentOf(upload: ValueMap): FilePart["content"] | null {
    const alike = this.parts().has(upload as Upload) ? [upload] : this.uploads().filter((one) => equals(one, upload));
    return alike.length === 1 ? (this.parts().get(alike[0] as Upload)?.content ?? null) : null;
  }

  private readPairs(): Pair[] {
    const { parts, body, textProblem } = this.message;
    const fieldCount =
      parts?.length ?? (this.mediaType === URLENCODED ? body.split("&", MAX_FORM_FIELDS + 1).length : 0);
    if (fieldCount > MAX_FORM_FIELDS) throw new Reply(413, `the form has over ${MAX_FORM_FIELDS} fields`);
    if (parts) return parts.flatMap((part) => ("value" in part ? [[part.name, part.value] as const] : []));
    if (this.mediaType !== URLENCODED) return [];
    if (!textProblem && hasOnlyUtf8Escapes(body)) return parsePairs(withoutLastLines(body));
    throw new Reply(400, "the form is not UTF-8 text: send it as UTF-8, or name its charset in content-type");
  }

  private parts(): Map<Upload, FilePart> {
    if (this.knownUploads !== null) return this.knownUploads;
    this.knownUploads = new Map();
    for (const part of this.message.parts ?? []) {
      // A browser sends a nameless, empty file for an input that was left alone.
      if ("value" in part || (part.filename === "" && part.size === 0)) continue;
      const { name, filename, type, size } = part;
      this.knownUploads.set({ field: name, filename: bareName(filename), type, size }, part);
    }
    return this.knownUploads;
  }
}
