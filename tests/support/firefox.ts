import { spawnSync } from "node:child_process";
import { install } from "./postgres.ts";

const onPath = () =>
  spawnSync("sh", ["-c", "command -v firefox-esr || command -v firefox"], { encoding: "utf8" }).stdout.trim();

/** Installs Debian's Firefox where there is none. */
export async function firefoxPath(): Promise<string> {
  if (process.env.FIREFOX) return process.env.FIREFOX;
  if (!onPath()) await install("firefox-esr", "install it, or set FIREFOX to its path");
  return onPath();
}
