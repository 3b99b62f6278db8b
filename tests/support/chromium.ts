// Finds a Chromium for the browser tests, and installs one where there is none: no test is skipped for lack of it.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { chromium, type LaunchOptions } from "@playwright/test";

const COMMANDS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

function installed(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command)));
  return [...onPath, chromium.executablePath()].find((path) => existsSync(path));
}

const run = (command: string, ...args: string[]) =>
  spawnSync(command, args, { stdio: ["inherit", 2, 2], timeout: 600_000 }).status === 0;

function installWithPlaywright() {
  run(process.execPath, createRequire(import.meta.url).resolve("@playwright/test/cli"), "install", "chromium");
}

function installWithApt() {
  const apt = (...args: string[]) =>
    process.getuid?.() === 0 ? run("apt-get", ...args) : run("sudo", "apt-get", ...args);
  if (apt("update")) apt("install", "--yes", "--no-install-recommends", "chromium");
}

export function chromiumPath(): string {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  for (const install of [installWithPlaywright, installWithApt]) {
    if (!installed()) install();
  }
  const path = installed();
  if (path) return path;
  throw new Error("Chromium is not on PATH and could not be installed. Install it, or set CHROMIUM to its path.");
}

/** For `chromium.launch`, in tests and benchmarks that drive a browser without Playwright's runner. */
export const launchOptions = (): LaunchOptions => ({
  executablePath: chromiumPath(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
});
