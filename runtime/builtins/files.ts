import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

const web = () => import("../web/builtin-code.ts");

const usesDisk = { effects: ["fs"], waits: "always" } as const;

const path = { type: "str", about: "Counted from the main file's folder" };
const upload = { type: "map", about: "An entry of `request.files`" };
const cache = {
  type: "num | str",
  duration: true,
  about: "How long browsers may keep a file without asking again. Use it for names that change with the content",
} as const;

export const FILES = group({ group: "Files", where: "server" }, [
  {
    name: "read_file",
    parameters: { path },
    result: "str | error(str)",
    summary: "Reads a text file from the program's folder.",
    ...usesDisk,
    needsSite: true,
    load: async () => (await web()).readText,
  },
  {
    name: "read_bytes",
    parameters: {
      source: { type: "str | map", about: "A path from the main file's folder, or an entry of `request.files`" },
    },
    result: "bytes | error(str)",
    summary: "Reads a file or an upload as bytes.",
    ...usesDisk,
    needsSite: true,
    load: async () => (await web()).readBytes,
  },
  {
    name: "write_file",
    parameters: { path, content: { type: "any", about: "What the file is to hold" } },
    result: "null | error(str)",
    summary: "Replaces a file in one step with bytes or a value's text, making its folders.",
    ...usesDisk,
    changes: "always",
    needsSite: true,
    load: async () => (await web()).writeFile,
  },
  {
    name: "delete_file",
    parameters: { path },
    result: "null | error(str)",
    summary: "Deletes a file, or a folder with all that is in it.",
    ...usesDisk,
    changes: "always",
    needsSite: true,
    load: async () => (await web()).deleteFile,
  },
  {
    name: "save_upload",
    parameters: {
      upload,
      path,
      options: optionalMap("What to do if the path is taken", {
        replace: {
          type: "bool",
          about: "Whether to replace another file, or to give an error",
          default: "`true`, unless the path is made from the upload's `filename`",
        },
      }),
    },
    result: "str | error(str)",
    summary: "Stores the bytes of an uploaded file, and gives the path.",
    ...usesDisk,
    changes: "always",
    needsSite: true,
    load: async () => (await web()).saveUpload,
  },
  {
    name: "read_upload",
    parameters: { upload },
    result: "str | error(str)",
    summary: "Gives the text of an uploaded file without storing it.",
    textOrigin: "caller",
    pure: true,
    load: async () => (await web()).readText,
  },
  {
    name: "file",
    parameters: {
      path,
      options: optionalMap("How the file is sent", {
        type: { type: "str", about: "The content type", default: "by the extension" },
        download: { type: "str", about: "Has the browser save the file under this name" },
        cache,
      }),
    },
    result: "response",
    summary: "Makes an answer that sends one file, with caching and ranges.",
    effects: ["fs"],
    pure: true,
    needsSite: true,
    load: async () => (await web()).file,
  },
  {
    name: "files",
    parameters: {
      folder: { type: "str", about: "The folder to serve" },
      path: { type: "str?", about: "The rest of the request's path", optional: true },
      options: optionalMap("How pages are found and sent", {
        index: { type: "str?", about: "The page of a folder. `null` for none", default: '`"index.html"`' },
        extensions: { type: "list<str>", about: "Tried in turn for a name that has none", default: '`["html"]`' },
        not_found: { type: "str?", about: "The page sent with a 404. `null` for none", default: '`"404.html"`' },
        cache,
      }),
    },
    result: "response",
    summary: "Serves a folder as a static site, and never what is hidden in it.",
    effects: ["fs"],
    pure: true,
    load: async () => (await web()).files,
  },
]);
