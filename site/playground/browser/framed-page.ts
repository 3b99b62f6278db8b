import { escapeHtml } from "#sandbox";
import { make } from "../../dom.ts";
import { type Connection, headerOf } from "../connection.ts";
import { standInFor } from "./departures.ts";
import { frameScript } from "./in-frame.ts";

/** Nothing may be loaded by address. The playground's own policy stops the frame from going to another page. */
const POLICY = [
  "default-src 'none'",
  "script-src 'unsafe-inline' data:",
  "style-src 'unsafe-inline' data:",
  "img-src data: blob:",
  "font-src data:",
  "form-action 'none'",
  "base-uri 'none'",
].join("; ");

/** A browser acts on these, with a look-up or a connection, before it asks the policy. */
const UNGOVERNED = "link:not([rel='stylesheet']), meta[http-equiv], iframe, frame";

function dataUrl(blob: Blob): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  return new Promise((resolve) => reader.addEventListener("load", () => resolve(reader.result as string)));
}

/** Fetches a style sheet, script or image from the program and writes it into the page. */
async function embed(element: Element, pageUrl: string, connection: Connection) {
  const attribute = element.matches("link") ? "href" : "src";
  const address = element.getAttribute(attribute) ?? "";
  if (address.startsWith("data:")) return;
  try {
    const answer = await connection.fetch({ url: new URL(address, pageUrl).href });
    const headers = { "content-type": headerOf(answer, "content-type") ?? "" };
    element.setAttribute(attribute, await dataUrl(await new Response(answer.body, { headers }).blob()));
  } catch {
    element.removeAttribute(attribute);
  }
}

/** A frame with no origin: its page can reach neither this site's storage nor its cookies. */
export async function framedPage(html: string, url: string, connection: Connection): Promise<HTMLIFrameElement> {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const element of page.querySelectorAll(UNGOVERNED)) element.remove();
  const linked = [...page.querySelectorAll("link[href], script[src], img[src]")];
  await Promise.all(linked.map((element) => embed(element, url, connection)));
  // Written as text in front of the page, where nothing in the page can displace it.
  const opening = `<!doctype html><base href="${escapeHtml(standInFor(url))}">\
<meta http-equiv="Content-Security-Policy" content="${POLICY}">\
<meta http-equiv="x-dns-prefetch-control" content="off"><script>${frameScript(url)}</script>`;
  const srcdoc = opening + page.documentElement.outerHTML;
  return make("iframe", { title: "The program's page", sandbox: "allow-scripts allow-forms allow-modals", srcdoc });
}
