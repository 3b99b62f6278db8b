// Runs in the frame before the program's page does. Each function travels there as text, so none may use anything
// from outside itself but its argument.

import type { FetchAnswer, FromPage, PageRequest, Pulse, SocketEvent, ToPage } from "./messages.ts";

interface Page {
  address: string;
  send(message: FromPage, port?: MessagePort): void;
  describe(request: Request): Promise<PageRequest>;
}

function connect(address: string): Page {
  // An endless loop gives the timer no turn, so it cannot bury the playground in messages.
  const MOST_AT_ONCE = 1000;
  let sent = 0;
  const page: Page = {
    address,
    send(message, port) {
      if (sent === 0)
        setTimeout(() => {
          sent = 0;
        });
      if (++sent <= MOST_AT_ONCE) parent.postMessage(message, "*", port ? [port] : []);
    },
    describe: async (request) => ({
      url: request.url,
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: /^(GET|HEAD)$/.test(request.method) ? undefined : new Uint8Array(await request.arrayBuffer()),
    }),
  };
  for (const level of ["log", "warn", "error"] as const) {
    console[level] = (...values) => page.send({ type: "log", text: values.map(String).join(" ") });
  }
  addEventListener("error", ({ message }) => page.send({ type: "log", text: message }));
  return page;
}

/** The content security policy covers neither peer connections nor the fresh window of an inner frame. */
function closeSideDoors() {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) Reflect.deleteProperty(window, name);
  new MutationObserver(() => {
    for (const frame of document.querySelectorAll("iframe, frame")) frame.remove();
  }).observe(document, { childList: true, subtree: true });
}

/**
 * Answers the watchdog's pings, and ends a component's endless loop from inside. A browser that runs the frame on the
 * playground's own thread, as phones do, would give the watchdog no turn.
 */
function guardAgainstLoops(page: Page) {
  const MOST_BUSY_MS = 5000;
  const CALLS_BETWEEN_CHECKS = 100;
  const { port1: port, port2 } = new MessageChannel();
  const tell = (pulse: Pulse) => port.postMessage(pulse);
  port.onmessage = () => tell("alive");
  page.send({ type: "pulse" }, port2);

  let busySince: number | null = null;
  let calls = 0;
  let isStuck = false;
  function quilloLoopGuard(file: string, line: number) {
    if (busySince === null) {
      busySince = performance.now();
      queueMicrotask(() => {
        busySince = null;
      });
    }
    if (!isStuck && ++calls % CALLS_BETWEEN_CHECKS === 0 && performance.now() - busySince > MOST_BUSY_MS) {
      isStuck = true;
      tell({ file, line });
    }
    if (isStuck) throw new Error("the page was stopped");
  }
  Object.assign(window, { quilloLoopGuard });

  for (const name of ["alert", "confirm", "prompt", "print"] as const) {
    const open = window[name];
    Reflect.set(window, name, (...args: unknown[]) => {
      tell("waits for the reader");
      const answer = Reflect.apply(open, window, args);
      busySince = null;
      return answer;
    });
  }
}

function replaceFetch(page: Page) {
  window.fetch = async (input, options) => {
    const request = new Request(input instanceof Request ? input : new URL(input, page.address), options);
    const { port1: port, port2 } = new MessageChannel();
    page.send({ type: "fetch", request: await page.describe(request) }, port2);
    return new Promise((resolve, reject) => {
      const leave = () => {
        port.onmessage = null;
        port.postMessage(null);
      };
      const body = new ReadableStream({
        cancel: leave,
        start(controller) {
          request.signal.addEventListener("abort", () => {
            leave();
            reject(request.signal.reason);
            controller.error(request.signal.reason);
          });
          port.onmessage = ({ data }: MessageEvent<FetchAnswer>) => {
            if (data === null) controller.close();
            else if (data instanceof Uint8Array) controller.enqueue(data);
            else if ("failed" in data) reject(new TypeError(data.failed));
            else resolve(new Response([204, 205, 304].includes(data.status) ? null : body, data));
          };
        },
      });
    });
  };
}

function replaceSockets(page: Page) {
  function openSocket(url: string) {
    const { port1: port, port2 } = new MessageChannel();
    const socket = Object.assign(new EventTarget(), {
      readyState: 0,
      send: (text: string) => port.postMessage(text),
      close: () => port.postMessage(null),
    });
    port.onmessage = ({ data }: MessageEvent<SocketEvent>) => {
      socket.readyState = data === null ? 3 : 1;
      const event = new MessageEvent(data === true ? "open" : data === null ? "close" : "message", { data });
      Reflect.get(socket, `on${event.type}`)?.(event);
      socket.dispatchEvent(event);
    };
    page.send({ type: "socket", url: new URL(url, page.address).href }, port2);
    return socket;
  }
  Object.assign(window, { WebSocket: Object.assign(openSocket, { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 }) });
}

function takeOverNavigation(page: Page) {
  const load = async (url: URL, options?: RequestInit, replace?: boolean) =>
    page.send({ type: "load", request: await page.describe(new Request(url, options)), replace });

  function go(address: string, replace?: boolean) {
    const url = new URL(address, page.address);
    const isThisPage = url.hash !== "" && url.href.split("#")[0] === page.address.split("#")[0];
    if (isThisPage) document.getElementById(decodeURIComponent(url.hash.slice(1)))?.scrollIntoView();
    else void load(url, {}, replace);
  }

  function submit(form: HTMLFormElement, submitter: HTMLElement | null) {
    const setting = (name: string) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
    const url = new URL(setting("action"), page.address);
    const data = new FormData(form, submitter);
    const fields = new URLSearchParams(
      [...data].map(([name, value]) => [name, value instanceof File ? value.name : value]),
    );
    if (setting("method").toLowerCase() === "post") {
      return load(url, { method: "POST", body: setting("enctype") === "multipart/form-data" ? data : fields });
    }
    url.search = fields.toString();
    return load(url);
  }

  // On the window and after the page's own handlers, so that components keep the events they want.
  addEventListener("click", (event) => {
    const href = (event.target as Element).closest("a[href]")?.getAttribute("href");
    if (event.defaultPrevented || typeof href !== "string") return;
    event.preventDefault();
    go(href);
  });
  addEventListener("submit", (event) => {
    const form = event.target as HTMLFormElement;
    if (event.defaultPrevented || form.getAttribute("method") === "dialog") return;
    event.preventDefault();
    void submit(form, event.submitter);
  });
  HTMLFormElement.prototype.submit = function () {
    void submit(this, null);
  };
  addEventListener("message", ({ data, source }: MessageEvent<ToPage>) => {
    if (source !== parent) return;
    page.address = data.poppedTo;
    dispatchEvent(new PopStateEvent("popstate"));
  });

  const quilloTransport = {
    go,
    address: () => page.address,
    push(url: string, replace?: boolean) {
      page.address = new URL(url, page.address).href;
      page.send({ type: "push", url: page.address, replace });
    },
    async script(path: string) {
      const text = await (await fetch(path)).text();
      document.head.append(Object.assign(document.createElement("script"), { text }));
    },
  };
  Object.assign(window, { quilloTransport });
}

/** The script that opens the page at this address. */
export function frameScript(address: string): string {
  const steps = [closeSideDoors, guardAgainstLoops, replaceFetch, replaceSockets, takeOverNavigation].map(
    (step) => `(${step})(page);`,
  );
  return `{const page = (${connect})(${JSON.stringify(address).replaceAll("<", "\\u003c")});${steps.join("")}}`;
}
