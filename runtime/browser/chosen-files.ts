// A file that the visitor chose is sent as its bytes: `save_logo(event.files[0])`.

import { isList, itemsOf } from "../values/list.ts";
import { entriesOf, isMap, mapFrom, valuesOf } from "../values/map.ts";
import { builtinError, type Eventually, type Value } from "../values/value.ts";

/** For each Quillo value that stands for a File, a Blob or a FileList, that object. */
export const chosenFiles = /* @__PURE__ */ new WeakMap<object, Blob | FileList>();

const holdsFile = (value: Value): boolean =>
  chosenFiles.has(value as object) ||
  (isList(value) ? itemsOf(value) : isMap(value) ? valuesOf(value) : []).some(holdsFile);

const bytesOf = async (file: Blob) => new Uint8Array(await file.arrayBuffer());

async function read(value: Value): Promise<Value> {
  const chosen = chosenFiles.get(value as object);
  if (chosen) return chosen instanceof Blob ? bytesOf(chosen) : Promise.all(Array.from(chosen, bytesOf));
  if (isList(value)) return Promise.all(itemsOf(value).map(read));
  if (!isMap(value)) return value;
  return mapFrom(await Promise.all(entriesOf(value).map(async ([key, item]) => [key, await read(item)] as const)));
}

/** The value with bytes in place of each file in it, or an error value if one cannot be read. */
export const withFilesRead = (value: Value): Eventually<Value> =>
  holdsFile(value)
    ? read(value).catch((error: Error) => builtinError(`the file cannot be read: ${error.message}`))
    : value;
