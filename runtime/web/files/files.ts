import type { Context } from "../../context/context.ts";
import { decodeOrError } from "../../context/decode.ts";
import type { Host } from "../../context/host.ts";
import { mustBeSeen } from "../../context/unseen-errors.ts";
import { andThen, recovering } from "../../context/waiting.ts";
import { type Bytes, bytesEqual, isBytes, MAX_BYTES_LENGTH } from "../../values/bytes.ts";
import { fail } from "../../values/failure.ts";
import { entryOf } from "../../values/map.ts";
import { nestedText, textOf } from "../../values/print.ts";
import { builtinError, ErrorValue, type Eventually, Html, type Value, type ValueMap } from "../../values/value.ts";
import { requestOf } from "../request/request.ts";
import { withoutDots } from "../request/url-text.ts";
import { type Location, OwnFiles } from "./own-files.ts";
import { opensAsPage } from "./static-files.ts";
import { afterMarking, isUpload, thenUnmarking } from "./upload-marks.ts";

/** Why a path has no location. `uploads/ana/../bo` stays inside the program's folder, but leaves the one that was meant. */
function whyOutside(path: string): string {
  const segments = path.split("/");
  const staysInside = segments.includes("..") && !["", ".."].includes(withoutDots(segments)[0]);
  return staysInside ? "a path may not hold `..`" : "it is outside the program's folder";
}
const OWN = "it is one of the program's own files";

const refusal = (verb: string, path: string, reason: string) =>
  builtinError(`cannot ${verb} ${nestedText(path)}: ${reason}`);

/** What the host cannot do is an error value. */
const orRefusal = <T>(verb: string, path: string, work: () => Eventually<T>) =>
  recovering(work, (error) => refusal(verb, path, (error as Error).message));

function readFileBytes(ctx: Context, path: string): Eventually<string | Bytes | ErrorValue> {
  const { host } = ctx.program;
  const own = ctx.program.state(OwnFiles);
  const location = own.locate(path);
  if (location === null) return refusal("read", path, whyOutside(path));
  const isSecret = [location.written, location.real].some((name) => /^\.quillo(?:$|\/)/i.test(name));
  // No visitor can have chosen a name while the top level runs.
  const isProgramsChoice = ctx.program.phase === "loading" || (ctx.site?.literals[0] ?? false);
  if (isSecret || !own.mayRead(location, isProgramsChoice)) return refusal("read", path, OWN);
  const info = host.fileInfo(location.real);
  if (info?.kind !== "file") return refusal("read", path, info ? "it is a folder" : "there is no such file");
  if (info.size > MAX_BYTES_LENGTH) return refusal("read", path, "it is over 256 MB");
  const request = requestOf(ctx);
  if (request && isUpload(host, location.real)) request.uploadsRead ??= [];
  return orRefusal("read", path, () => host.readBytes(location.real));
}

const asBytes = (host: Host, content: string | Bytes): Bytes =>
  typeof content === "string" ? host.encodeUtf8(content) : content;

/** What a path or an entry of `request.files` holds. */
export function readBytes(ctx: Context, source: string | ValueMap): Eventually<Bytes | ErrorValue> {
  const found =
    typeof source === "string" ? readFileBytes(ctx, source) : (ctx.request?.uploaded(source) ?? notAnUpload());
  return andThen(found, (content) => (content instanceof ErrorValue ? content : asBytes(ctx.program.host, content)));
}

const OTHER_CHARSET = 'for another charset, write `decode(read_bytes(...)?, "windows-1252")`';

function isSavedUpload({ program }: Context, source: string | ValueMap): boolean {
  const location = typeof source === "string" ? program.state(OwnFiles).locate(source) : null;
  return location !== null && isUpload(program.host, location.real);
}

/** `read_file` and `read_upload`. */
export function readText(ctx: Context, source: string | ValueMap): Eventually<Value> {
  const subject = typeof source === "string" ? `${nestedText(source)} is` : "the upload is";
  const { host } = ctx.program;
  return andThen(readBytes(ctx, source), (bytes) => {
    const text = isBytes(bytes) ? decodeOrError(host, bytes, "utf-8", subject, OTHER_CHARSET) : bytes;
    const uploads = requestOf(ctx)?.uploadsRead;
    if (uploads && typeof text === "string" && text.includes("<") && isSavedUpload(ctx, source)) uploads.push(text);
    return text;
  });
}

/** As with the database, work cannot succeed while it holds a refused write that nothing has looked at. */
const changing =
  <Args extends unknown[]>(change: (ctx: Context, own: OwnFiles, ...args: Args) => Eventually<Value>) =>
  (ctx: Context, ...args: Args): Eventually<Value> =>
    andThen(change(ctx, ctx.program.state(OwnFiles), ...args), (result) =>
      result instanceof ErrorValue ? mustBeSeen(ctx, result) : result,
    );

/** Gives null once it is written. */
function store(host: Host, own: OwnFiles, path: string, location: Location, write: () => Eventually<void>) {
  if (!own.mayChange(location)) return refusal("write", path, OWN);
  if (path.endsWith("/") || host.fileInfo(location.real)?.kind === "folder")
    return refusal("write", path, "it is a folder");
  return orRefusal("write", path, () => andThen(write(), () => null));
}

export const writeFile = changing((ctx, own, path: string, content: Value) => {
  if (content instanceof ErrorValue) return content;
  const location = own.locate(path);
  if (location === null) return refusal("write", path, whyOutside(path));
  const data = isBytes(content) ? content : content === null ? "" : textOf(content, ctx.mask);
  const { host, phase } = ctx.program;
  const write = () => host.writeFile(location.real, data);
  if (!opensAsPage(path)) return store(host, own, path, location, write);
  // Markup has escaped what a visitor wrote. Text or bytes under a name that was worked out may be a visitor's own page.
  const isTrusted = content instanceof Html || phase === "loading" || ctx.site?.literals[0];
  const marked = isTrusted ? thenUnmarking : afterMarking;
  return store(host, own, path, location, () => marked(host, location.real, write));
});

export const deleteFile = changing((ctx, own, path: string) => {
  const location = own.locate(path);
  if (location === null) return refusal("delete", path, whyOutside(path));
  if (location.real === "") return refusal("delete", path, "it is the program's folder");
  if (!own.mayChange(location)) return refusal("delete", path, OWN);
  // `albums/${name}` with an empty name would take every album.
  if (/\/\.?$/.test(path) && !ctx.site?.literals[0])
    return refusal("delete", path, "its last name is empty: to delete a whole folder, leave out the final `/`");
  return orRefusal("delete", path, () => {
    if (own.holdsOwn(location.real)) throw new Error("it holds one of the program's own files");
    // The written path, so that a link goes and what it points to stays.
    const { host } = ctx.program;
    const remove = () => host.deleteFile(location.written);
    const removing = location.written === location.real ? thenUnmarking(host, location.real, remove) : remove();
    return andThen(removing, () => null);
  });
});

const notAnUpload = () => builtinError("that is not one of this request's uploads: give an entry of `request.files`");

/** The program may have tidied or shortened the name, so only the first few letters and digits are compared. */
function isNamedAfter(upload: ValueMap, path: string): boolean {
  const lettersOf = (name: string) => name.toLowerCase().replace(/^.*\/|\.[^./]*$|%[0-9a-f]{2}|[^\p{L}\d]/gu, "");
  // Tidying may have left no letter of a name in another script.
  return lettersOf(path) === "" || lettersOf(path).includes(lettersOf(`${entryOf(upload, "filename")}`).slice(0, 8));
}

const TAKEN = "another file has that name: refuse the upload, or put a `uuid()` in the path";

export const saveUpload = changing(
  (ctx, own, upload: ValueMap, path: string, options?: { replace?: boolean } | null) => {
    const location = own.locate(path) ?? fail(`cannot write ${nestedText(path)}: ${whyOutside(path)}`);
    const content = ctx.request?.uploaded(upload) ?? null;
    if (content === null) return notAnUpload();
    const { host } = ctx.program;
    const { real } = location;
    const mustBeNew = !(options?.replace ?? !(ctx.site?.holdsFilename && isNamedAfter(upload, path)));
    const write = () => {
      if (!mustBeNew || host.fileInfo(real) === null)
        return afterMarking(host, real, () => host.writeFile(real, content, mustBeNew));
      // A form that is sent twice finds its own file, which loses nothing.
      return andThen(host.readBytes(real), (stored) => {
        if (!bytesEqual(asBytes(host, stored), asBytes(host, content))) throw new Error(TAKEN);
      });
    };
    return andThen(store(host, own, path, location, write), (error) => error ?? path);
  },
);
