import type { Host } from "../../context/host.ts";
import type { Engine, Target } from "../target.ts";
import { namesFitting, TENANT_HOLE } from "../tenant-name.ts";
import { sqliteDialect } from "./dialect.ts";
import { SqliteDriver } from "./driver.ts";

function namesWithFiles(host: Host, template: string): string[] {
  const segments = template.split(/[/\\]/);
  const place = segments.findIndex((segment) => segment.includes(TENANT_HOLE));
  const folder = segments.slice(0, place).map((segment) => `${segment}/`);
  const names = namesFitting(segments[place], host.listFolder(folder.join("")) ?? []);
  return names.filter((name) => host.sqlite.exists(template.replaceAll(TENANT_HOLE, name)));
}

function parseTarget(text: string): Target {
  const file = text === ":memory:" ? null : text;
  return {
    dialect: sqliteDialect,
    file,
    isOnServer: false,
    canRest: file !== null,
    identify: (host) => (file === null ? null : `file ${host.sqlite.identify(file)}`),
    newDriver: (program) => new SqliteDriver(program, file),
    cannotOpen(host, reason) {
      const folder = text.replace(/[^/\\]*$/, "");
      const lacksFolder = folder !== "" && host.fileInfo(folder) === null;
      return `cannot open ${file ?? "the database"}: ${lacksFolder ? "its folder does not exist" : reason}`;
    },
    suitsTenant: () => true,
    tenantNames: ({ program }) => (file === null ? null : namesWithFiles(program.host, file)),
  };
}

export const sqlite: Engine = { dialect: sqliteDialect, scheme: /^$/, parseTarget };
