import { accessSync, constants } from "node:fs";
import { resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import type { ClientConfig } from "pg";
import { parse } from "pg-connection-string";
import { isLoopback } from "./loopback.ts";

const CONNECT_TIMEOUT_SECONDS = 5;
const KEEP_ALIVE_SECONDS = 10;

/** libpq's parameters that Quillo honours: the variable that gives each its default, and its values if they are few. */
const PARAMETERS = {
  host: { variable: "PGHOST" },
  port: { variable: "PGPORT" },
  dbname: { variable: "PGDATABASE" },
  user: { variable: "PGUSER" },
  password: { variable: "PGPASSWORD" },
  options: { variable: "PGOPTIONS" },
  application_name: { variable: "PGAPPNAME" },
  fallback_application_name: {},
  connect_timeout: { variable: "PGCONNECT_TIMEOUT" },
  keepalives: { values: ["0", "1"] },
  keepalives_idle: {},
  client_encoding: { values: ["UTF8", "utf8", "UTF-8", "utf-8", "auto"] },
  target_session_attrs: { values: ["any"] },
  gssencmode: { values: ["disable", "prefer"] },
  channel_binding: { variable: "PGCHANNELBINDING", values: ["disable", "prefer", "require"] },
  sslmode: { variable: "PGSSLMODE", values: ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] },
  sslnegotiation: { variable: "PGSSLNEGOTIATION", values: ["postgres", "direct"] },
  sslrootcert: { variable: "PGSSLROOTCERT" },
  sslcert: { variable: "PGSSLCERT" },
  sslkey: { variable: "PGSSLKEY" },
  sslpassword: {},
} satisfies Record<string, { variable?: string; values?: string[] }>;

type Parameter = keyof typeof PARAMETERS;
type Settings = Partial<Record<Parameter, string>>;

export interface Surroundings {
  /** The folder that the paths of certificates count from. */
  readonly folder: string;
  env(name: string): string | undefined;
}

export interface ConnectionPlan {
  /** The ways to connect, to be tried in order. */
  readonly attempts: readonly ClientConfig[];
  readonly sslmode: string;
  readonly needsChannelBinding: boolean;
}

const isOnThisMachine = (host: string) => isLoopback(host) || host.startsWith("/");

const malformed = () =>
  new Error("the database URL is malformed: write any of / ? # @ in its password as %2F %3F %23 %40");

function settingsInUrl(url: string): Settings {
  const [address, query = ""] = url.split(/\?(.*)/s);
  // With an unescaped `#`, `/` or `?` in the password, the library would take its start for the host, which errors then
  // print.
  if (url.includes("#") || /\/\/[^/?]*[/?][^=]*@/.test(url)) throw malformed();
  if (/%(?![\da-f]{2})/i.test(url))
    throw new Error("the database URL has a `%` that starts no escape: write it as %25");
  let parsed: ReturnType<typeof parse>;
  try {
    parsed = parse(address);
  } catch {
    throw malformed();
  }
  const { host, port, user, password, database: dbname } = parsed;
  const settings = { host, port, user, password, dbname } as Settings;
  // To libpq, `+` is no space.
  for (const [name, value] of new URLSearchParams(query.replaceAll("+", "%2B"))) {
    if (!Object.hasOwn(PARAMETERS, name)) {
      const known = ["schema", "pool_size", ...Object.keys(PARAMETERS)].join(", ");
      throw new Error(`the database URL has the unknown parameter \`${name}\`: it may have ${known}`);
    }
    settings[name as Parameter] = value;
  }
  return settings;
}

function readSettings(url: string, { env }: Surroundings): Settings {
  const settings = settingsInUrl(url);
  for (const name of Object.keys(PARAMETERS) as Parameter[]) {
    const { variable, values }: { variable?: string; values?: string[] } = PARAMETERS[name];
    const value = settings[name] || (variable && env(variable)) || undefined;
    if (value !== undefined && values && !values.includes(value))
      throw new Error(`${settings[name] ? name : variable} must be one of ${values.join(", ")}`);
    if (value !== undefined && /^(port|connect_timeout|keepalives_idle)$/.test(name) && !/^\d+$/.test(value))
      throw new Error(`${settings[name] ? name : variable} must be a whole number`);
    settings[name] = value;
  }
  return settings;
}

/** The library reads the files and gives each mode libpq's meaning, but knows neither `allow` nor `sslrootcert=system`. */
function tlsOptions(sslmode: string, settings: Settings, folder: string): ConnectionOptions {
  if (sslmode === "verify-ca" && !settings.sslrootcert) throw new Error("sslmode=verify-ca needs sslrootcert");
  const query = new URLSearchParams({ sslmode: sslmode.startsWith("verify") ? sslmode : "require" });
  for (const name of ["sslrootcert", "sslcert", "sslkey"] as const) {
    const path = settings[name];
    if (path === undefined || (name === "sslrootcert" && path === "system")) continue;
    try {
      accessSync(resolve(folder, path), constants.R_OK);
    } catch {
      throw new Error(`${name}: cannot read ${path}`);
    }
    query.set(name, resolve(folder, path));
  }
  const { ssl } = parse(`postgres://host?${query}`, { useLibpqCompat: true });
  return { ...(ssl as ConnectionOptions), passphrase: settings.sslpassword };
}

/** Reads a URL as libpq does, with one safer default: another machine must show a valid certificate. */
export function planConnection(url: string, surroundings: Surroundings): ConnectionPlan {
  const settings = readSettings(url, surroundings);
  const { host = "localhost", sslrootcert, channel_binding } = settings;
  const needsChannelBinding = channel_binding === "require";
  const localMode = needsChannelBinding ? "require" : "allow";
  const sslmode = settings.sslmode ?? (isOnThisMachine(host) && !sslrootcert ? localMode : "verify-full");
  // Anybody can get a certificate from a public authority, so only the name in it proves anything.
  if (sslrootcert === "system" && sslmode !== "verify-full")
    throw new Error(`sslrootcert=system needs sslmode=verify-full, not sslmode=${sslmode}`);
  const plain: ClientConfig = {
    host,
    port: Number(settings.port ?? 5432),
    user: settings.user,
    password: settings.password,
    database: settings.dbname,
    application_name: settings.application_name ?? settings.fallback_application_name ?? "quillo",
    options: settings.options,
    client_encoding: "UTF8",
    connectionTimeoutMillis: 1000 * Number(settings.connect_timeout ?? CONNECT_TIMEOUT_SECONDS),
    keepAlive: settings.keepalives !== "0",
    keepAliveInitialDelayMillis: 1000 * Number(settings.keepalives_idle ?? KEEP_ALIVE_SECONDS),
    ssl: false,
  };
  const plan = (...attempts: ClientConfig[]) => ({ attempts, sslmode, needsChannelBinding });
  if (sslmode === "disable" || host.startsWith("/")) return plan(plain);
  const secure = {
    ...plain,
    ssl: tlsOptions(sslmode, settings, surroundings.folder),
    sslnegotiation: settings.sslnegotiation as "postgres" | "direct" | undefined,
    enableChannelBinding: channel_binding !== "disable",
  };
  if (needsChannelBinding) return plan(secure);
  return sslmode === "allow" ? plan(plain, secure) : sslmode === "prefer" ? plan(secure, plain) : plan(secure);
}
