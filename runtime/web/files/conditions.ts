import type { WebRequest } from "../request/request.ts";
import { type HeaderList, headerValue } from "../responses/headers.ts";

const opaque = (tag: string) => tag.trim().replace(/^W\//, "");

/** Whether a header such as `if-none-match` names this tag. A weak tag counts, since compressing weakens ours. */
export const namesTag = (header: string, etag: string): boolean =>
  header.trim() === "*" || (header.match(/(?:W\/)?"[^"]*"|[^,\s]+/g) ?? []).some((tag) => opaque(tag) === opaque(etag));

export type FileVerdict = { status: 304 | 412 | 416 } | { status: 200 | 206; start: number; length: number };

/** What HTTP's conditions and `Range` make of a request for a file. */
export function judgeFileRequest({ onlyReads, headers }: WebRequest, own: HeaderList, size: number): FileVerdict {
  const etag = headerValue(own, "etag") ?? "";
  const lastModified = headerValue(own, "last-modified") ?? "";
  const modified = Date.parse(lastModified);
  const { "if-match": match, "if-none-match": noneMatch, "if-range": ifRange, range } = headers;

  const changed =
    match === undefined ? modified > Date.parse(headers["if-unmodified-since"] ?? "") : !namesTag(match, etag);
  if (changed) return { status: 412 };
  const known =
    noneMatch === undefined
      ? onlyReads && modified <= Date.parse(headers["if-modified-since"] ?? "")
      : namesTag(noneMatch, etag);
  if (known) return { status: onlyReads ? 304 : 412 };

  const whole = { status: 200, start: 0, length: size } as const;
  const resumable = onlyReads && (ifRange === undefined || ifRange === etag || ifRange === lastModified);
  const [, first = "", last = ""] = /^bytes=(\d*)-(\d*)$/i.exec(range ?? "") ?? [];
  if (!resumable || first + last === "" || (first !== "" && last !== "" && Number(last) < Number(first))) return whole;
  const start = first === "" ? Math.max(0, size - Number(last)) : Number(first);
  const end = first === "" || last === "" ? size : Math.min(size, Number(last) + 1);
  return start < end ? { status: 206, start, length: end - start } : { status: 416 };
}
