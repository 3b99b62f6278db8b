import { Option } from "commander";
import type { Host } from "../context/host.ts";
import type { DataFolder } from "../hosts/node/data-folder.ts";
import { writeError } from "../hosts/node/output.ts";

export interface DataDirFlag {
  readonly dataDir?: string;
}

export const dataDirOption = (): Option =>
  new Option("--data-dir <folder>", "where SQLite files, the key and written files are kept").env("QUILLO_DATA_DIR");

/** Null without the option. Ends the process if the folder cannot be made. */
export async function openDataDir({ dataDir }: DataDirFlag, programFolder: string): Promise<DataFolder | null> {
  if (!dataDir) return null;
  const { DataFolder } = await import("../hosts/node/data-folder.ts");
  try {
    const data = new DataFolder(dataDir, programFolder);
    for (const name of data.leftBehind()) {
      writeError(`quillo: warning: ${name} is beside the program, and is not used: move it to ${data.path}\n`, "warn");
    }
    return data;
  } catch (error) {
    writeError(`quillo: cannot use --data-dir: ${(error as Error).message}\n`);
    return process.exit(1);
  }
}

/** The host, changed to write to the data folder if the option names one. */
export const withDataDir = async (host: Host, flags: DataDirFlag, programFolder: string): Promise<Host> =>
  (await openDataDir(flags, programFolder))?.around(host) ?? host;
