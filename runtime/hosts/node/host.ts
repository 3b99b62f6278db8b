import type { Host } from "../../context/host.ts";
import { createProcessHost, type ProcessOptions } from "./process-host.ts";

export function createNodeHost(options: ProcessOptions): Host {
  return {
    ...createProcessHost(options),
  };
}
