import type { Host } from "../../context/host.ts";
import { localeHost } from "../shared/locale-host.ts";
import { createCryptoHost } from "./crypto-host.ts";
import { createFileHost } from "./file-host.ts";
import { createProcessHost, type ProcessOptions } from "./process-host.ts";

export function createNodeHost(options: ProcessOptions): Host {
  return {
    ...createProcessHost(options),
    ...createCryptoHost(),
    ...localeHost,
    ...createFileHost(options.folder),
  };
}
