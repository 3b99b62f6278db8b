import type { Program } from "../../context/program.ts";
import { isUpload, MARKS_FOLDER } from "./upload-marks.ts";

const SQLITE_HEADER = "SQLite format 3\0";
const SQLITE_COMPANION = /-(?:wal|shm|journal)$/;

/**
 * Normalises a path, so that two spellings which some file system treats as one name are equal. Windows ignores dots
 * and spaces at the end of a name, reads `\` as `/`, and takes `main.qwe::$DATA` for the file's own content.
 */
const folded = (path: string) =>
  path
    .normalize("NFC")
    .toLowerCase()
    .split(/[/\\]/)
    .map((name) => name.split(":", 1)[0].replace(/(?<![. ])[. ]+$/, ""))
    .filter((name) => name !== "")
    .join("/");

const PACKAGES = "node_modules";

/** A path that a program gave, once it is known to be inside the program's folder. */
export interface Location {
  /** Without empty and `.` segments. */
  readonly written: string;
  /** With links followed. */
  readonly real: string;
}

/** Which paths a program may name, and which are its own files, which no visitor's text may reach. */
export class OwnFiles {
  private readonly names: ReadonlySet<string>;
  private readonly importsJavaScript: boolean;

  constructor(private readonly program: Program) {
    const { host, definitions } = program;
    const settings = (host.listFolder("") ?? []).filter((name) => /^\.env(?:$|\.)/i.test(name));
    this.importsJavaScript = definitions.files.includes(PACKAGES);
    // Packages hold styles and fonts that a program may serve, so their folder is only kept from being changed.
    const names = [...definitions.files.filter((name) => name !== PACKAGES), ...settings, ".quillo"];
    // Any of them may be a link to another name in the folder.
    this.names = new Set(names.flatMap((name) => [name, host.resolvePath(name) ?? name]).map(folded));
  }

  /** Null if the path is outside. */
  locate(path: string): Location | null {
    if (path === "" || /^(?:[/\\]|[a-z]:[/\\])|\0|(?:^|[/\\])\.\.(?:$|[/\\])/i.test(path)) return null;
    const written = path
      .split("/")
      .filter((segment) => segment !== "" && segment !== ".")
      .join("/");
    const real = this.program.host.resolvePath(written);
    return real === null ? null : { written, real };
  }

  isOwn(location: Location): boolean {
    return this.isOwnName(location.written) || this.isOwnName(location.real) || this.isDatabase(location);
  }

  mayChange(location: Location): boolean {
    return !this.isOwn(location) && !(this.importsJavaScript && this.couldBeImported(location));
  }

  /** A package's file, or a module that one of the program's modules may import in its turn. */
  private couldBeImported({ written, real }: Location): boolean {
    const { host } = this.program;
    const names = [written, real].map(folded);
    if (names.some((name) => name.split("/").includes(PACKAGES))) return true;
    return names.some((name) => /\.[cm]?js$/.test(name)) && host.fileInfo(real) !== null && !isUpload(host, real);
  }

  /**
   * One of the program's own files may be read only if the program itself chose the name. A database never may: closing
   * a second descriptor of it would drop the locks that SQLite holds.
   */
  mayRead(location: Location, isProgramsChoice: boolean): boolean {
    if (!this.isOwn(location)) return true;
    return isProgramsChoice && this.isOwnName(location.written) && !this.isDatabase(location);
  }

  holdsOwn(folder: string): boolean {
    const { host } = this.program;
    return (host.listFolder(folder) ?? []).some((name) => {
      if (name === MARKS_FOLDER) return false;
      const written = `${folder}/${name}`;
      const isLink = host.resolvePath(written) !== written;
      return isLink ? this.isOwnName(written) : !this.mayChange({ written, real: written }) || this.holdsOwn(written);
    });
  }

  private isOwnName(path: string): boolean {
    const name = folded(path);
    if (/^\.env(?:$|[./])/.test(name)) return true;
    if (name.split("/").includes(MARKS_FOLDER)) return true;
    if (this.program.phase !== "loading" && /^migrations(?:$|\/)/.test(name)) return true;
    return withFolders(name).some((part) => this.names.has(part));
  }

  private isDatabase({ written, real }: Location): boolean {
    const { host, databaseFiles } = this.program;
    const names = [written, real].flatMap((path) => [path.toLowerCase(), folded(path)].flatMap(withFolders));
    const isNamed = (name: string) => name === "quillo-system.db" || [...databaseFiles].some((fits) => fits(name));
    if (names.some((name) => isNamed(name) || isNamed(name.replace(SQLITE_COMPANION, "")))) return true;
    // The program may not have opened it yet in this run, as with a tenant's.
    const main = real.replace(SQLITE_COMPANION, "");
    try {
      return host.fileInfo(main)?.kind === "file" && host.fileStartsWith(main, SQLITE_HEADER);
    } catch {
      return true;
    }
  }
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
const withFolders = (path: string): string[] => [...path.matchAll(/\/|$/g)].map(({ index }) => path.slice(0, index));
