import type { Host } from "../../context/host.ts";
import { localeHost } from "../common/locale-host.ts";
import { parseUrl } from "../common/parse-url.ts";
import { createCryptoHost } from "./crypto-host.ts";
import { createFileHost } from "./file-host.ts";
import { libraryHost } from "./library-host.ts";
import { createModuleHost } from "./module-host.ts";
import { createProcessHost, type ProcessOptions } from "./process-host.ts";
import { createSearchHost } from "./search-host.ts";
import { createSqlInspector } from "./sql-inspector.ts";
import { createSqliteHost } from "./sqlite-host.ts";

export function createNodeHost(options: ProcessOptions): Host {
  const processHost = createProcessHost(options);
  const surroundings = { folder: options.folder, env: processHost.env };
  return {
    ...processHost,
    ...createCryptoHost(),
    ...localeHost,
    ...createSearchHost(),
    ...createFileHost(options.folder),
    sqlite: createSqliteHost(options.folder),
    connectPostgres: async (url, events) =>
      (await import("./postgres-connect.ts")).connectPostgres(url, surroundings, events),
    inspectSql: createSqlInspector("wait-once"),
    ...libraryHost,
    ...createModuleHost(options.folder),
    sendMail: async (mail) => (await import("./mail-sender.ts")).sendMail(processHost.env("SMTP_URL"), mail),
    parseUrl,
    sendHttp: async (request) => (await import("./http-sender.ts")).sendHttp(request),
  };
}
