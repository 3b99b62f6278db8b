import type { Program } from "../context/program.ts";
import { escapeHtml } from "../values/escape.ts";
import { Response } from "../values/value.ts";
import type { Mount } from "./mount.ts";
import { SocketResponse } from "./responses/responses.ts";

const SCRIPT_PATH = "/_quillo/watch.js";
const SOCKET_PATH = "/_quillo/watch";

// A socket, because a browser allows only six plain connections to a host, and each open tab would hold one.
const SCRIPT = `{
  const address = new URL(document.currentScript.src);
  const version = address.search.slice(1);
  const listen = () => {
    const socket = new WebSocket(address.href.replace(/^http/, "ws").replace(/\\.js\\?.*/, ""));
    socket.onmessage = ({ data }) => data === version || location.reload();
    socket.onclose = () => setTimeout(listen, 250);
  };
  listen();
}`;

/** Under `--watch`, a page reloads when it finds that another version of the program is answering. */
export function pageRefresh({ host, settings }: Program): Mount {
  const version = host.secureToken(8, "hex");
  const tag = `<script src="${escapeHtml(settings.base)}${SCRIPT_PATH}?${version}" defer></script>`;
  return {
    findsTenant: true,
    handle(_, request) {
      if (request.path === SCRIPT_PATH) return new Response(200, { "content-type": "text/javascript" }, SCRIPT);
      if (request.path !== SOCKET_PATH || request.isCrossSite) return null;
      return new SocketResponse((socket) => {
        socket.send(version);
        return { message() {}, closed() {} };
      });
    },
    finishPage(_, { headers }, markup) {
      // A fragment that a script asked for is no page.
      if (headers["sec-fetch-dest"] === "empty") return markup;
      const end = markup.lastIndexOf("</body>");
      return end < 0 ? markup + tag : markup.slice(0, end) + tag + markup.slice(end);
    },
  };
}
