// The floor: the same answers written by hand, with no framework and no protective headers.

import { createServer } from "node:http";
import { byMessage, ROUTE_NUMBERS, ROWS } from "./data.mjs";

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };
const escaped = (text) => text.replace(/[&<>"']/g, (character) => ENTITIES[character]);

const KINDS = new Map(ROUTE_NUMBERS.map((kind) => [`/api/things${kind}`, kind]));

function page() {
  let rows = "";
  for (const { id, message } of ROWS.toSorted(byMessage)) rows += `<tr><td>${id}</td><td>${escaped(message)}</td></tr>`;
  return `<!doctype html><html lang="en"><head><title>Rows</title></head><body><table>${rows}</table></body></html>`;
}

function send(response, type, body) {
  response.writeHead(200, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
}

const server = createServer(({ url }, response) => {
  if (url === "/json") return send(response, "application/json", JSON.stringify({ message: "Hello, World!", n: 1 }));
  if (url === "/rows") return send(response, "text/html; charset=utf-8", page());
  const slash = url.lastIndexOf("/");
  const [kind, id] = [KINDS.get(url.slice(0, slash)), Number(url.slice(slash + 1))];
  if (kind === undefined || !Number.isInteger(id)) return response.writeHead(404).end();
  send(response, "application/json", JSON.stringify({ kind, id }));
});

server.listen(0, "127.0.0.1", () => console.log(`listening on http://127.0.0.1:${server.address().port}`));
