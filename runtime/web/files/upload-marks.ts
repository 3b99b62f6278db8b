// A visitor's upload must never run as a page of the site, though it may lie in a folder beside the site's own pages.
// So `photos/a.svg` gets an empty twin, `photos/.quillo-uploads/a.svg`, which outlasts a restart and moves with the folder.

import type { Host } from "../../context/host.ts";
import { andThen } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";

export const MARKS_FOLDER = ".quillo-uploads";

/** Takes a path whose links have been followed. */
const markOf = (path: string): string => path.replace(/[^/]*$/, `${MARKS_FOLDER}/$&`);

export const isUpload = (host: Host, path: string): boolean => host.fileInfo(markOf(path)) !== null;

/** The mark comes first, so that the file is never there without it. */
export const afterMarking = (host: Host, path: string, write: () => Eventually<void>): Eventually<void> =>
  andThen(host.writeFile(markOf(path), ""), write);

/** Runs a change that replaces or deletes the file, then removes the mark that says it was uploaded. */
export function thenUnmarking(host: Host, path: string, change: () => Eventually<void>): Eventually<void> {
  const hasMark = isUpload(host, path);
  return andThen(change(), () => (hasMark ? host.deleteFile(markOf(path)) : undefined));
}
