import type { InspectSql } from "../../context/sql-inspection.ts";
import { createFileHost } from "./file-host.ts";
import { createModuleHost } from "./module-host.ts";
import { createProcessHost } from "./process-host.ts";
import { createSqlInspector } from "./sql-inspector.ts";

/** What it takes to check the program in a folder without running it. */
export const createCheckerHost = (folder: string, inspectSql: InspectSql = createSqlInspector("wait")) => ({
  ...createProcessHost({ folder }),
  listFolder: createFileHost(folder).listFolder,
  inspectModule: createModuleHost(folder).inspectModule,
  inspectSql,
});
