import { dirname, join, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Location, Range, TextDocuments } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { isTestFile } from "../../analysis/resolve/files.ts";
import { hasMain, programAround, sourceFilesIn } from "../../api/program-files.ts";
import { BUILTINS } from "../../builtins/index.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { InspectSql } from "../../context/sql-inspection.ts";
import { createCheckerHost } from "../../hosts/node/checker-host.ts";
import { pathFrom } from "../../hosts/node/paths.ts";
import { LanguageService } from "../../language-service/service.ts";
import type { Span } from "../../syntax/ast.ts";
import { BUILTINS_WITH_TESTING } from "../../testing/builtins.ts";

/** An open file as a part of its program. It translates between the service's offsets and the editor's positions. */
export class Part {
  private readonly texts = new Map<string, TextDocument>();

  constructor(
    readonly service: LanguageService,
    private readonly folder: string,
    readonly path: string,
    private readonly open: ReadonlyMap<string, TextDocument>,
  ) {}

  textOf(path = this.path): TextDocument {
    const file = join(this.folder, path);
    const uri = this.open.get(file)?.uri ?? pathToFileURL(file).href;
    return getOrAdd(this.texts, path, () => TextDocument.create(uri, "quillo", 0, this.service.sourceOf(path)));
  }

  locationOf(at: Span): Location {
    return { uri: this.textOf(at.file).uri, range: this.rangeOf(at) };
  }

  rangeOf({ file = this.path, start, end }: Partial<Span> & Pick<Span, "start" | "end">): Range {
    return { start: this.textOf(file).positionAt(start), end: this.textOf(file).positionAt(end) };
  }
}

/** The path of a document. One that was never saved, or is remote as `file://host/a.qwe` is, has no folder. */
function pathOf(uri: string): string {
  try {
    return fileURLToPath(uri);
  } catch {
    return join(sep, "unsaved", encodeURIComponent(uri));
  }
}

/** The open files, each seen with the editor's unsaved text. */
export class Workspace {
  private readonly parts = new Map<string, Part>();

  constructor(
    private readonly documents: TextDocuments<TextDocument>,
    private readonly inspectSql: InspectSql,
    /** Told of each folder that an answer depends on. */
    private readonly dependsOn: (folder: string) => void,
  ) {}

  changed(): void {
    this.parts.clear();
  }

  partFor(uri: string): Part {
    return getOrAdd(this.parts, uri, () => this.findPart(pathOf(uri)));
  }

  /** A file belongs to the nearest main.qwe above it that uses it. Otherwise it is a program of its own. */
  private findPart(file: string): Part {
    const folder = programAround(dirname(file));
    const inProgram = folder === null ? null : this.analyse(folder, file, "main.qwe");
    const isUsed = inProgram !== null && inProgram.service.textOf(inProgram.path) !== undefined;
    return isUsed ? inProgram : this.analyse(folder ?? dirname(file), file, null);
  }

  private analyse(folder: string, file: string, main: string | null): Part {
    const pathInFolder = (other: string) => pathFrom(folder, other);
    const path = pathInFolder(file);
    const open = new Map(this.documents.all().map((document) => [pathOf(document.uri), document]));
    const host = createCheckerHost(folder, this.inspectSql);
    const read = (other: string) => {
      this.dependsOn(dirname(join(folder, other)));
      return open.get(join(folder, other))?.getText() ?? host.readSource(other);
    };
    const listFolder = (other: string) => {
      this.dependsOn(join(folder, other));
      return host.listFolder(other);
    };
    // A script with no main file above it may lie in a home folder, which is too large to search.
    const neighbours = () =>
      hasMain(folder)
        ? sourceFilesIn(folder).map(pathInFolder)
        : (host.listFolder(".") ?? []).filter((name) => name.endsWith(".qwe"));
    const extra = main !== null && isTestFile(path) ? { path, text: read(path) ?? "" } : undefined;
    const builtins = isTestFile(path) ? BUILTINS_WITH_TESTING : BUILTINS;
    const service = new LanguageService({ ...host, main: main ?? path, extra, read, builtins, listFolder, neighbours });
    return new Part(service, folder, path, open);
  }
}
