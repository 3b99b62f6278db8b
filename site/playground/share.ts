// A shared link is `#v1=` and the program as deflated JSON in base64url. Links are kept by people, so every later
// release has to read this form: a change needs a new version beside it.

import type { Example } from "#sandbox";

/** Far above any program that is typed by hand, and small enough that a crafted link cannot exhaust a tab. */
export const LARGEST_PROGRAM = 2_000_000;

const DAMAGED = "This link is cut short or damaged. Ask for the whole of it again.";

export interface Stored {
  readonly main: string;
  readonly files?: Readonly<Record<string, string>>;
  readonly setup?: string;
  readonly scenario?: string;
}

export const toStored = ({ source, files, setup, scenario }: Example): Stored => ({
  main: source,
  files,
  setup: setup ?? undefined,
  scenario: scenario ?? undefined,
});

export const isPlainPath = (path: string): boolean =>
  path.split("/").every((segment) => !["", ".", ".."].includes(segment));

/** Null unless the value has the stored shape. */
export function fromStored(value: unknown): Example | null {
  const { main, files = {}, setup = null, scenario = null } = (value ?? {}) as Stored;
  const isText = (text: unknown) => typeof text === "string";
  const isFile = ([path, text]: [string, unknown]) => isPlainPath(path) && path !== "main.qwe" && isText(text);
  if (![main, setup ?? "", scenario ?? ""].every(isText)) return null;
  if (typeof files !== "object" || files === null || !Object.entries(files).every(isFile)) return null;
  return { mode: "run", source: main, files, setup, scenario };
}

export async function toFragment(example: Example): Promise<string> {
  const json = new Blob([JSON.stringify(toStored(example))]);
  if (json.size > LARGEST_PROGRAM) throw new Error("This program is over 2 MB, which is too large for a link.");
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join(""));
  return `v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

async function inflate(base64url: string): Promise<string> {
  const bytes = Uint8Array.from(atob(base64url.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    size += read.value.length;
    if (size > LARGEST_PROGRAM) throw new RangeError("This link holds over 2 MB, which is more than a program may be.");
    chunks.push(read.value);
  }
  return new Blob(chunks).text();
}

/** Null for a fragment that is no shared program. Throws, with a message for the reader, for one that will not open. */
export async function fromFragment(fragment: string): Promise<Example | null> {
  // Chat programs take the punctuation after a link as part of it, so whatever follows the data is left out.
  const [, version, data] = /^#?v(\d+)=([\w-]*)/.exec(fragment) ?? [];
  if (version === undefined) return null;
  if (version !== "1") throw new Error("This link was made by a newer playground than this one.");
  const stored = await inflate(data)
    .then(JSON.parse)
    .catch((thrown) => {
      throw thrown instanceof RangeError ? thrown : new Error(DAMAGED);
    });
  const example = fromStored(stored);
  if (!example) throw new Error(DAMAGED);
  return example;
}
