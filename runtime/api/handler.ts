// A program as a request listener, for a Node server that belongs to someone else.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { DEFAULT_SETTINGS, type Settings } from "../context/program.ts";
import { createNodeHost } from "../hosts/node/host.ts";
import { addressRanges } from "../hosts/node/http/address-ranges.ts";
import { RequestHandler } from "../hosts/node/http/handler.ts";
import { watchOver } from "../hosts/node/watchdog.ts";
import { MCP_PATH, RESOURCE_METADATA_PATH, SERVER_METADATA_PATH } from "../mcp/paths.ts";
import { appFor, load } from "../program.ts";
import { checkGivenSecret } from "../web/sessions/secret.ts";
import { basePath } from "./base-path.ts";
import { toProgramError } from "./diagnostics.ts";
import type { Handler, HandlerOptions } from "./index.d.mts";
import { findMain } from "./program-files.ts";

const OPTIONS: Record<keyof HandlerOptions, true> = {
  base: true,
  args: true,
  env: true,
  log: true,
  maxBodyBytes: true,
  maxComputeMs: true,
  maxToolCalls: true,
  jobs: true,
  plainHttp: true,
  trustProxy: true,
};

function settingsOf(options: HandlerOptions): Settings {
  const { log, jobs, plainHttp, maxBodyBytes, maxComputeMs, maxToolCalls } = options;
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(OPTIONS, name));
  if (unknown)
    throw new TypeError(`there is no option \`${unknown}\`: the options are ${Object.keys(OPTIONS).join(", ")}`);
  if (log !== undefined && !["text", "json", "off"].includes(log))
    throw new TypeError('`log` must be "text", "json" or "off"');
  const base = basePath(options.base ?? "");
  if (base === null) throw new TypeError("`base` must be a path such as /shop");
  const limits = { maxBodyBytes, maxComputeMs, maxToolCalls };
  for (const [name, limit] of Object.entries(limits)) {
    // A comparison with "10MB" or NaN is always false, which would switch the limit off.
    if (limit !== undefined && !(typeof limit === "number" && limit > 0))
      throw new TypeError(`\`${name}\` must be a number above 0`);
  }
  const given = Object.entries({ log, jobs, plainHttp, ...limits }).filter(([, value]) => value !== undefined);
  return { ...DEFAULT_SETTINGS, ...Object.fromEntries(given), base };
}

/** Takes the base off the request's address, or gives false. Express keeps the whole address in `originalUrl`. */
function stripBase(request: IncomingMessage & { originalUrl?: string }, base: string): boolean {
  const url = request.originalUrl ?? request.url ?? "/";
  // OAuth clients look for these at the root of the host, with the base after the well-known name (RFC 8414).
  if ([SERVER_METADATA_PATH + base, RESOURCE_METADATA_PATH + base + MCP_PATH].includes(url.split("?")[0])) {
    request.url = url;
    return true;
  }
  const rest = url.slice(base.length);
  if (!url.startsWith(base) || !/^(?:[/?]|$)/.test(rest)) return false;
  request.url = rest.startsWith("/") ? rest : `/${rest}`;
  return true;
}

const refuse = (response: ServerResponse, status: number, reason: string) =>
  void response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(reason);

export async function createHandler(path: string, options: HandlerOptions): Promise<Handler> {
  const settings = settingsOf(options);
  const trustedProxies = options.trustProxy && addressRanges(options.trustProxy);
  const { folder, main } = findMain(path);
  const host = createNodeHost({ folder, args: options.args });
  const variables = new Map(Object.entries(options.env ?? {}));
  const env = (name: string) => variables.get(name) ?? host.env(name);
  const program = await load({ ...host, env }, { main, settings: { ...settings, isMounted: true } }).catch((thrown) => {
    throw toProgramError(thrown);
  });
  const handler = new RequestHandler(appFor(program), { folder, trustedProxies });
  checkGivenSecret(program);
  watchOver(program);
  await program.start();

  function listener(request: IncomingMessage, response: ServerResponse, next?: () => void): void {
    if (!stripBase(request, settings.base)) next ? next() : refuse(response, 404, "not found");
    else if (program.phase === "stopping") refuse(response, 503, "the program has stopped");
    else if (request.readableDidRead) {
      program.log(null, "something else read a request's body: mount Quillo before any body parser", "error");
      refuse(response, 500, "internal error");
    } else handler.request(request, response);
  }

  return Object.assign(listener, {
    upgrade(request, socket, head) {
      if (!stripBase(request, settings.base)) return false;
      if (program.phase === "stopping") socket.destroy();
      else handler.upgrade(request, socket as Socket, head);
      return true;
    },
    async close() {
      program.beginStopping();
      await handler.finished();
      await program.stop();
    },
  } satisfies Pick<Handler, "upgrade" | "close">);
}
