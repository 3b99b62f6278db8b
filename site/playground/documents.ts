// The playground edits a flat set of named texts. The setup and the scenario are two of them.

import { type Example, MAIN_FILE, SCENARIO, SETUP } from "#sandbox";

export type Documents = Map<string, string>;

export const isQuillo = (name: string): boolean => name.endsWith(".qwe") || name === SETUP || name === SCENARIO;

export function documentsOf({ source, files, setup, scenario }: Example): Documents {
  const documents = new Map([[MAIN_FILE, source], ...Object.entries(files)]);
  if (setup !== null) documents.set(SETUP, setup);
  if (scenario !== null) documents.set(SCENARIO, scenario);
  // As the editor will hold them, so that the checker's offsets are the editor's.
  for (const [name, text] of documents) documents.set(name, text.replace(/\r\n?/g, "\n"));
  return documents;
}

export function exampleOf(documents: Documents): Example {
  const {
    [MAIN_FILE]: source,
    [SETUP]: setup = null,
    [SCENARIO]: scenario = null,
    ...files
  } = Object.fromEntries(documents);
  return { mode: "run", source, files, setup, scenario };
}
