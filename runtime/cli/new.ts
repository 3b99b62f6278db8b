import { copyFileSync, cpSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import packageJson from "../../package.json" with { type: "json" };
import { writeError, writeOutput } from "../hosts/node/output.ts";
import { packSelf, TARBALL } from "./pack-self.ts";

/** The build copies it beside the bundle. */
const TEMPLATE = fileURLToPath(new URL("./template", import.meta.url));

/** What a folder may hold and still count as empty. */
const HARMLESS = [".git", ".DS_Store"];

const shellWord = (text: string) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** The app's name in the template. */
const PLACEHOLDER = "Todo";

/** What a folder's name is to a reader: `reading-list` is "Reading list". */
function titleOf(name: string): string {
  const words = name.replace(/[\p{C}\s_-]+/gu, " ").trim();
  return words.replace(/^./u, (first) => first.toUpperCase()) || PLACEHOLDER;
}

function manifestOf(name: string): string {
  const manifest = {
    name:
      name
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join("-") ?? "app",
    private: true,
    scripts: { dev: "quillo run --watch", start: "quillo run", test: "quillo test" },
    engines: packageJson.engines,
    dependencies: { quillo: `file:${TARBALL}` },
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

function replaceIn(path: string, old: string, text: string): void {
  writeFileSync(
    path,
    readFileSync(path, "utf8").replace(old, () => text),
  );
}

function create(folder: string): void {
  const existing = statSync(folder, { throwIfNoEntry: false });
  if (existing && !(existing.isDirectory() && readdirSync(folder).every((name) => HARMLESS.includes(name)))) {
    throw new Error("it exists already, and is not an empty folder");
  }
  cpSync(TEMPLATE, folder, { recursive: true, force: false });
  // npm leaves a file of this name out of a package.
  renameSync(join(folder, "gitignore"), join(folder, ".gitignore"));
  // Secrets and data belong in an image no more than in a repository.
  copyFileSync(join(folder, ".gitignore"), join(folder, ".dockerignore"));
  const name = basename(folder);
  writeFileSync(join(folder, "package.json"), manifestOf(name));
  replaceIn(join(folder, "README.md"), PLACEHOLDER, titleOf(name));
  replaceIn(join(folder, "layout.qwe"), `"${PLACEHOLDER}"`, JSON.stringify(titleOf(name)));
}

/** `quillo new`. Gives the exit status. */
export function newProject(name: string): number {
  try {
    create(resolve(name));
  } catch (error) {
    writeError(`quillo: cannot make ${name}: ${(error as Error).message}\n`);
    return 1;
  }
  try {
    packSelf(name);
  } catch (error) {
    writeError(`quillo: warning: could not write ${TARBALL}: ${(error as Error).message}
Before \`npm install\` or \`docker build\`, copy Quillo's tarball into ${name} under that name.\n`);
  }
  writeOutput(`Made a to-do app in ${name}. Next:

  cd ${shellWord(name)}
  quillo run --watch    # then open http://127.0.0.1:8080
  quillo test

Its README.md says what each file holds, how to connect an AI client, and how to deploy it.
`);
  return 0;
}
