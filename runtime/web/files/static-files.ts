import { lookup } from "mrmime";
import type { Context } from "../../context/context.ts";
import type { FileInfo } from "../../context/host-files.ts";
import { BINARY } from "../../values/bytes.ts";
import { percentEncoded } from "../../values/escape.ts";
import { itemsOf } from "../../values/list.ts";
import { type List, Response } from "../../values/value.ts";
import { requestOf } from "../request/request.ts";
import { checkHeaderValue } from "../responses/headers.ts";
import { redirect } from "../responses/respond.ts";
import { FileResponse, NO_HEADERS, withStatus } from "../responses/responses.ts";
import { isActive, mayRun, UNTRUSTED_CONTENT_HEADERS } from "../responses/untrusted-content.ts";
import { type Location, OwnFiles } from "./own-files.ts";
import { isUpload } from "./upload-marks.ts";

const NOT_FOUND = new Response(404, NO_HEADERS, "not found");

/** Media types that are common on the web, but missing from mrmime's table. */
const MORE_TYPES = new Map([
  ["ico", "image/x-icon"],
  ["tar", "application/x-tar"],
  ["flac", "audio/flac"],
  ["docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"],
  ["xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"],
  ["pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation"],
]);

const extensionOf = (path: string) => /\.([^./]+)$/.exec(path)?.[1].toLowerCase();

function typeByExtension(path: string): string {
  const extension = extensionOf(path) ?? "";
  const type = MORE_TYPES.get(extension) ?? lookup(extension);
  // The library's table is a plain object, so `constructor` finds something.
  if (typeof type !== "string") return BINARY;
  return type.startsWith("text/") ? `${type}; charset=utf-8` : type;
}

export const opensAsPage = (path: string): boolean => isActive(typeByExtension(path));

function attachment(name: string): string {
  const plain = name.replace(/[^ -~]|["\\%/]/gu, "_");
  if (plain === name) return `attachment; filename="${name}"`;
  return `attachment; filename="${plain}"; filename*=UTF-8''${percentEncoded(name.replace(/[\p{Cc}\\/]/gu, "_"))}`;
}

const caching = (seconds: number | undefined) =>
  seconds === undefined ? "no-cache" : `public, max-age=${Math.ceil(seconds)}, immutable`;

function fileResponse(
  { program }: Context,
  { written, real }: Location,
  { size, modified }: FileInfo,
  cache: string,
  more: Record<string, string> = {},
) {
  const headers = {
    "content-type": typeByExtension(written),
    etag: `"${size.toString(36)}-${Math.round(modified * 1000).toString(36)}"`,
    "last-modified": new Date(modified).toUTCString(),
    "accept-ranges": "bytes",
    "cache-control": cache,
    ...more,
  };
  const isUntrusted = mayRun(headers["content-type"]) && isUpload(program.host, real);
  return new FileResponse(isUntrusted ? { ...UNTRUSTED_CONTENT_HEADERS, ...headers } : headers, cache, real, size);
}

interface FileOptions {
  readonly type?: string;
  readonly download?: string;
  readonly cache?: number;
}

export function file(ctx: Context, path: string, { type, download, cache }: FileOptions = {}): Response {
  const more: Record<string, string> = {};
  if (type !== undefined) more["content-type"] = checkHeaderValue("content-type", type);
  if (download !== undefined) more["content-disposition"] = attachment(download);

  const own = ctx.program.state(OwnFiles);
  const location = own.locate(path);
  const info = location && ctx.program.host.fileInfo(location.real);
  if (!location || info?.kind !== "file" || !own.mayRead(location, ctx.site?.literals[0] ?? false)) return NOT_FOUND;
  return fileResponse(ctx, location, info, caching(cache), more);
}

const isHidden = (path: string) => /(?:^|[/\\])\.|\.qwe$/i.test(path.replace(/^\/*\.well-known(?:\/|$)/, ""));

const isDatabaseName = (path: string) => /\.(?:db|sqlite3?)(?:-(?:wal|shm|journal))?$/i.test(path);

/** Looks for what may be served from a folder. */
function finderIn(ctx: Context, folder: string): (path: string) => { location: Location; info: FileInfo } | null {
  const own = ctx.program.state(OwnFiles);
  const root = own.locate(folder)?.real;
  const prefix = root ? `${root}/` : "";
  return (path) => {
    const location = root === undefined || isHidden(path) ? null : own.locate(`${folder}/${path}`);
    // A link must not lead out of the served folder, nor to a name that is hidden.
    if (location === null || !`${location.real}/`.startsWith(prefix) || isHidden(location.real.slice(prefix.length)))
      return null;
    const info = ctx.program.host.fileInfo(location.real);
    if (info === null || (info.kind === "file" && isDatabaseName(location.real)) || own.isOwn(location)) return null;
    return { location, info };
  };
}

interface FolderOptions {
  readonly index?: string | null;
  readonly extensions?: List;
  readonly not_found?: string | null;
  readonly cache?: number;
}

export function files(ctx: Context, folder: string, asked?: string | null, options: FolderOptions = {}): Response {
  const { index = "index.html", not_found: missPage = "404.html" } = options;
  const extensions = itemsOf(options.extensions ?? ["html"]) as string[];
  const cache = caching(options.cache);
  const path = asked ?? "";
  const find = finderIn(ctx, folder);
  const send = (name: string | null, how: string) => {
    const found = name === null ? null : find(name);
    return found?.info.kind === "file" ? fileResponse(ctx, found.location, found.info, how) : null;
  };

  const found = find(path);
  if (found?.info.kind === "file") return fileResponse(ctx, found.location, found.info, cache);
  const front = found && send(index && `${path}/${index}`, cache);
  if (front) return toFolderAddress(ctx) ?? front;
  for (const extension of path === "" || extensionOf(path) ? [] : extensions) {
    const page = send(`${path}.${extension.replace(/^\./, "")}`, cache);
    if (page) return page;
  }
  const miss = send(missPage, caching(undefined));
  return miss ? withStatus(404, miss) : NOT_FOUND;
}

/** Relative links in a folder's page work only under an address that ends in `/`. */
function toFolderAddress(ctx: Context): Response | null {
  const request = requestOf(ctx);
  if (request === null || request.path.endsWith("/")) return null;
  const query = request.queryString && `?${request.queryString}`;
  return redirect(ctx, `${request.path.replace(/^\/+/, "/")}/${query}`, 301);
}
