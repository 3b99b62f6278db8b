// A visitor's upload must never run as a page of the site, though it may lie in a folder beside the site's own pages.
// So `photos/a.svg` gets an empty twin, `photos/.quillo-uploads/a.svg`, which outlasts a restart and moves with the folder.

import type { Host } from "../../context/host.ts";

export const MARKS_FOLDER = ".quillo-uploads";

/** Takes a path whose links have been followed. */
export const markOf = (path: string): string => path.replace(/[^/]*$/, `${MARKS_FOLDER}/$&`);

export const isUpload = (host: Host, path: string): boolean => host.fileInfo(markOf(path)) !== null;
