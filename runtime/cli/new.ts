import { cpSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { writeError, writeOutput } from "../hosts/node/output.ts";

/** The build copies it beside the bundle. */
const TEMPLATE = fileURLToPath(new URL("./template", import.meta.url));

/** What a folder may hold and still count as empty. */
const HARMLESS = [".git", ".DS_Store"];

const shellWord = (text: string) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function create(folder: string): void {
  const existing = statSync(folder, { throwIfNoEntry: false });
  if (existing && !(existing.isDirectory() && readdirSync(folder).every((name) => HARMLESS.includes(name)))) {
    throw new Error("it exists already, and is not an empty folder");
  }
  cpSync(TEMPLATE, folder, { recursive: true, force: false });
  // npm leaves a file of this name out of a package.
  renameSync(join(folder, "gitignore"), join(folder, ".gitignore"));
  const readme = join(folder, "README.md");
  writeFileSync(
    readme,
    readFileSync(readme, "utf8").replace("{name}", () => basename(folder)),
  );
}

/** `quillo new`. Gives the exit status. */
export function newProject(name: string): number {
  try {
    create(resolve(name));
  } catch (error) {
    writeError(`quillo: cannot make ${name}: ${(error as Error).message}\n`);
    return 1;
  }
  writeOutput(`Made a to-do app in ${name}. Next:

  cd ${shellWord(name)}
  quillo run --watch    # then open http://127.0.0.1:8080
  quillo test

Its README.md says what each file holds, and how to connect an AI client.
`);
  return 0;
}
