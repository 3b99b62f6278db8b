import type { BrowserCode } from "../../context/browser-code.ts";
import type { Program } from "../../context/program.ts";
import { settle } from "../../context/waiting.ts";
import type { Mount } from "../mount.ts";
import { Admission } from "./admission.ts";
import { Assets } from "./assets.ts";
import { markdownCallable } from "./calls.ts";
import { loadLibrary } from "./library.ts";
import { LiveSockets } from "./live-socket.ts";
import { LIVE_PATH, MARKDOWN_PATH, RPC_PATH } from "./protocol.ts";
import { answerCall, answerPage } from "./rpc.ts";

/** Server fns and live data, and the scripts and styles of pages. */
export async function componentMounts(program: Program, code: BrowserCode | null): Promise<Mount[]> {
  const { endpoints, pages, routes } = program.definitions;
  const serverFns = new Map(
    endpoints
      .filter((one) => one.kind === "serverFn")
      .filter((one) => one.pages.length > 0 || one.isOnErrorPage)
      .map((one) => [one.name, new Admission(routes, one)]),
  );
  const sockets = new LiveSockets(program, new Map([...serverFns].filter(([name]) => code?.loaders.includes(name))));
  const markdown = pages?.markdown;
  const calls: Mount = {
    handle(ctx, request) {
      const { path, segments } = request;
      if (path.startsWith(RPC_PATH) && segments.length === 3) {
        const admission = serverFns.get(segments[2]);
        return settle(answerPage(ctx, request, answerCall(ctx, request, admission?.endpoint, admission)));
      }
      if (path === LIVE_PATH && program.announce) return sockets.accept(request);
      if (path !== MARKDOWN_PATH || !markdown) return null;
      return settle(answerCall(ctx, request, markdownCallable(markdown)));
    },
  };
  if (!pages || !code) return [calls];
  const library = code.units.length > 0 ? await loadLibrary(code) : null;
  const assets = new Assets(program, code, pages, library);
  program.web.makeFrame = (parts) => assets.frame(parts);
  const files: Mount = {
    // Scripts and styles are the same for every tenant, so `tenant_from` is skipped.
    findsTenant: true,
    handle: (_, request) => assets.serve(request),
    finishPage: (ctx, request, markup) => assets.addToPage(ctx, request, markup),
  };
  return [calls, files];
}
