import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import type { ClientConfig } from "pg";

const CONNECT_TIMEOUT_MS = 5000;
const KEEP_ALIVE_MS = 10_000;

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

const isOnThisMachine = (host: string) => /^(localhost|127(\.\d+){3}|::1|\/.*)$/i.test(host);

function parsed(text: string): URL {
  // `postgres://user@/db?host=/run/postgresql` has no host, which URL allows only when there is no user.
  const url = URL.parse(text) ?? URL.parse(text.replace("@/", "@localhost/"));
  if (url === null || url.hash !== "" || /^[^=]*@/.test(url.pathname + url.search)) {
    throw new Error("the database URL is malformed: write any of / ? # @ in its password as %2F %3F %23 %40");
  }
  return url;
}

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text) || undefined;
  } catch {
    throw new Error("the database URL has a `%` that starts no escape: write it as %25");
  }
}

function tlsOptions(mode: string, file: (name: string) => Buffer | undefined): ConnectionOptions {
  const options = { ca: file("sslrootcert"), cert: file("sslcert"), key: file("sslkey") };
  if (mode === "verify-full") return options;
  if (mode === "verify-ca" && !options.ca) throw new Error("sslmode=verify-ca needs sslrootcert");
  // As in libpq, giving a root certificate has it checked, whatever the mode.
  return options.ca ? { ...options, checkServerIdentity: () => undefined } : { ...options, rejectUnauthorized: false };
}

/** The ways to connect that a URL allows, to be tried in order. Only a URL can spare another machine verified TLS. */
export function postgresConfigs(text: string, folder: string): ClientConfig[] {
  const url = parsed(text);
  const parameter = (name: string) => url.searchParams.get(name) || undefined;
  const host = parameter("host") ?? decoded(url.hostname.replace(/^\[|\]$/g, "")) ?? "localhost";
  const mode = parameter("sslmode") ?? (isOnThisMachine(host) && !parameter("sslrootcert") ? "allow" : "verify-full");
  if (!SSL_MODES.includes(mode)) throw new Error(`sslmode must be one of ${SSL_MODES.join(", ")}`);
  const file = (name: string) => {
    const path = parameter(name);
    try {
      return path === undefined || path === "system" ? undefined : readFileSync(resolve(folder, path));
    } catch {
      throw new Error(`${name}: cannot read ${path}`);
    }
  };
  const plain: ClientConfig = {
    host,
    port: Number(parameter("port") ?? url.port) || 5432,
    user: parameter("user") ?? decoded(url.username),
    password: parameter("password") ?? decoded(url.password),
    database: parameter("dbname") ?? decoded(url.pathname.slice(1)),
    application_name: parameter("application_name") ?? "quillo",
    options: parameter("options"),
    client_encoding: "UTF8",
    connectionTimeoutMillis: 1000 * Number(parameter("connect_timeout")) || CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    ssl: false,
  };
  if (mode === "disable" || host.startsWith("/")) return [plain];
  const secure = { ...plain, ssl: tlsOptions(mode, file) };
  return mode === "allow" ? [plain, secure] : mode === "prefer" ? [secure, plain] : [secure];
}
