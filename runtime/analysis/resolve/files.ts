import { isLocalModule } from "../../context/host-modules.ts";
import type { SourceFile, Use } from "../../syntax/ast.ts";
import type { Diagnostic } from "../../syntax/diagnostic.ts";
import { parse } from "../../syntax/parse.ts";
import { withoutDots } from "../../web/request/url-text.ts";

/** A file that is given as text, and not read. */
export interface GivenFile {
  readonly path: string;
  readonly text: string;
}

export interface Entries {
  readonly main: string;
  /** Runs before the main file, which sees its names. */
  readonly prelude?: GivenFile;
  /** Runs after the main file, and sees every top-level name: a scenario or a file of tests. */
  readonly extra?: GivenFile;
  /** For the REPL: top-level variables outlive this compilation, and the extra file's last value is its result. */
  readonly interactive?: boolean;
}

export interface LoadedFiles {
  readonly files: readonly SourceFile[];
  readonly main: SourceFile;
  readonly prelude: SourceFile | null;
  readonly extra: SourceFile | null;
  readonly interactive: boolean;
  /** The file that each `use` names. A `use` of a missing file has no entry. */
  readonly used: ReadonlyMap<Use, SourceFile>;
  /** Syntax errors. */
  readonly diagnostics: readonly Diagnostic[];
}

export const isTestFile = (path: string): boolean => path.endsWith(".test.qwe");

/** One spelling for each file, so that it runs once however it is named. */
export function sourcePath(written: string): string {
  const segments = withoutDots(written.split("/").filter(Boolean));
  return segments.join("/").replace(/(\.qwe)?$/, ".qwe");
}

/** Parses the entry files and all that they use. A main file that cannot be read counts as empty. */
export function loadFiles(
  { main, prelude, extra, interactive = false }: Entries,
  read: (path: string) => string | null,
): LoadedFiles {
  const files = new Map<string, SourceFile>();
  const used = new Map<Use, SourceFile>();
  const diagnostics: Diagnostic[] = [];
  const add = ({ path, text }: GivenFile) => {
    const parsed = parse(path, text);
    files.set(path, parsed.file);
    for (const diagnostic of parsed.diagnostics) diagnostics.push(diagnostic);
    return parsed.file;
  };
  const entries = {
    prelude: prelude ? add(prelude) : null,
    main: add({ path: main, text: read(main) ?? "" }),
    extra: extra ? add(extra) : null,
  };
  for (const file of files.values()) {
    for (const use of file.body.filter((statement) => statement.kind === "use")) {
      if (use.isJavaScript) {
        // Read the module only so that `--watch` watches it.
        if (isLocalModule(use.path)) read(use.path);
        continue;
      }
      const path = sourcePath(use.path);
      const text = files.has(path) ? null : read(path);
      const target = text === null ? files.get(path) : add({ path, text });
      if (target) used.set(use, target);
    }
  }
  return { ...entries, interactive, files: [...files.values()], used, diagnostics };
}
