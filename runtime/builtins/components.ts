import type { Context } from "../context/context.ts";
import { fail } from "../values/failure.ts";
import { isMap } from "../values/map.ts";
import { textOf } from "../values/print.ts";
import { utf8Length } from "../values/text.ts";
import { describeKind, type Eventually, type Fn, type Value } from "../values/value.ts";
import { checkAddress } from "./component-checks.ts";
import { group } from "./declare.ts";

const MAX_TOPIC_BYTES = 256;

function topicsOf(values: Value[]): string[] {
  return values.map((value) => {
    const topic = textOf(value);
    const bytes = utf8Length(topic);
    return bytes >= 1 && bytes <= MAX_TOPIC_BYTES
      ? topic
      : fail(`a topic is 1 to ${MAX_TOPIC_BYTES} bytes, not ${bytes}`);
  });
}

/** Emitted code handles a component's `state x = live(...)`. Anywhere else it is one plain call. */
function loadOnce(ctx: Context, ...args: Value[]): Eventually<Value> {
  const [loader = null, ...rest] = isMap(args[0]) ? args.slice(1) : args;
  return typeof loader === "function"
    ? loader(ctx, ...rest)
    : fail(`the loader must be a function, not ${describeKind(loader)}`);
}

const needsPage = () => fail("it needs the visitor's page, so only a component's handlers and timers can call it");
const nothing = () => null;

const topics = { type: "any", about: "Names of 1 to 256 bytes. Other values become their text", rest: true } as const;
const path = { type: "str", about: "The global's dotted path, written as a literal" };

export const COMPONENTS = group("Components", [
  {
    name: "live",
    parameters: {
      loader: {
        type: "fn | map",
        about: "The server fn that gives the value. A map of options may come before it",
        callback: { runs: "once" },
      },
      arguments: { type: "any", about: "What the loader is called with", rest: true },
    },
    result: "any",
    summary:
      "Keeps a component's state equal to a server fn's answer, by calling it again whenever what it read changes.",
    waits: "with-callback",
    run: loadOnce,
  },
  {
    name: "waiting",
    parameters: { state: { type: "any", about: "A state that `live` keeps" } },
    result: "bool",
    summary: "Tells whether a live state is being loaded, for the first time or for new arguments.",
    where: "browser",
    pure: true,
    run: () => false,
  },
  {
    name: "unwatched",
    parameters: {
      work: {
        type: "fn",
        about: "The function whose reads are not followed",
        callback: { arguments: [], runs: "once" },
      },
    },
    result: "any",
    summary: "Calls a function without making the live loader around it follow what it reads.",
    waits: "with-callback",
    run(ctx, fn: Fn) {
      const inner = ctx.child();
      inner.ignoresReads = true;
      return fn(inner);
    },
  },
  {
    name: "publish",
    parameters: { topics },
    result: "null",
    summary: "Announces topics, so that the live loaders that watch them run again.",
    changes: "always",
    isRepeatable: true,
    where: "server",
    run(ctx, ...topics: Value[]) {
      for (const topic of topicsOf(topics)) ctx.program.announce?.(ctx, topic);
      return null;
    },
  },
  {
    name: "watch",
    parameters: { topics },
    result: "null",
    summary: "Makes the running live loader follow topics that `publish` announces.",
    where: "server",
    run(ctx, ...topics: Value[]) {
      for (const topic of topicsOf(topics)) ctx.follow?.(topic);
      return null;
    },
  },
  {
    name: "ask",
    parameters: {
      question: { type: "str", about: "The text of the dialog" },
      options: {
        type: "map?",
        about: "How the dialog looks",
        optional: true,
        options: {
          title: { type: "str", about: "A heading above the question" },
          ok: { type: "str", about: "The text of the button that gives `true`", default: '`"OK"`' },
          cancel: { type: "str", about: "The text of the button that gives `false`", default: '`"Cancel"`' },
          tone: {
            type: "str",
            about:
              'Adds the class `q-TONE`. With `"danger"` the focus starts on cancel, so that a stray Enter does no harm',
          },
        },
      },
    },
    result: "bool",
    summary: "Puts a yes-or-no question to the visitor in a dialog, and waits for the answer.",
    waits: "always",
    where: "browser",
    run: needsPage,
  },
  {
    name: "notify",
    parameters: {
      message: { type: "str", about: "The text of the toast" },
      options: {
        type: "map?",
        about: "How the toast looks",
        optional: true,
        options: {
          title: { type: "str", about: "A first line in bold" },
          tone: {
            type: "str",
            about: "Adds the class `q-TONE`. `success`, `warning`, `danger` and `error` have a colour by default",
          },
          seconds: { type: "num", about: "How long it stays. With 0, until it is closed", default: "`4`" },
        },
      },
    },
    result: "null",
    summary: "Shows the visitor a short message that goes away by itself.",
    where: "browser",
    run: needsPage,
  },
  {
    name: "run_after",
    parameters: {
      ms: { type: "num", about: "The delay, in milliseconds" },
      work: { type: "fn", about: "The function to call", callback: { runs: "later" } },
    },
    result: "null",
    summary: "Calls a function once in the browser, after some milliseconds.",
    where: "browser",
    run: nothing,
  },
  {
    name: "listen",
    parameters: {
      url: { type: "str", about: "The address of the stream" },
      handler: {
        type: "fn",
        about: "Gets the data and, if it declares a second parameter, the event's name",
        callback: { runs: "later" },
      },
    },
    result: "null",
    summary: "Follows a stream from the browser, and calls a function with each event, line or chunk.",
    where: "browser",
    run: nothing,
  },
  {
    name: "page_updated",
    parameters: {},
    result: "null",
    summary: "Waits until the page shows every change that the handler has made so far.",
    waits: "always",
    where: "browser",
    run: nothing,
  },
  {
    name: "url",
    parameters: {},
    result: "map",
    summary: "Gives the page's path, query and hash, and keeps a component up to date as they change.",
    textOrigin: "caller",
    where: "browser",
    run({ request }) {
      // A tool's component is on no page, and its frame starts at the root.
      const page = request?.field("mcp") ? null : request;
      return { path: page?.field("path") ?? "/", query: page?.field("query") ?? {}, hash: "" };
    },
  },
  {
    name: "navigate",
    parameters: {
      address: { type: "str", about: "Where the browser goes", usedAs: "redirect" },
      options: {
        type: "map?",
        about: "How it goes there",
        optional: true,
        options: {
          replace: {
            type: "bool",
            about: "Takes the place of this page in the history, so that Back skips it",
            default: "`false`",
          },
          scroll: {
            type: "bool",
            about: "`false` keeps the scroll position, where no page is loaded",
            default: "`true`",
          },
        },
      },
    },
    result: "null",
    summary: "Takes the browser to an address, without a reload if the page's components read `url()`.",
    where: "browser",
    run(_ctx, url: string) {
      checkAddress(url);
      return null;
    },
  },
  {
    name: "js",
    parameters: { path, arguments: { type: "any", about: "What the function is called with", rest: true } },
    result: "any",
    summary: "Calls a JavaScript function of the page, or reads one of its globals.",
    waits: "always",
    where: "browser",
    run: nothing,
  },
  {
    name: "js_new",
    parameters: { path, arguments: { type: "any", about: "What the constructor is called with", rest: true } },
    result: "any",
    summary: "Makes an object with one of the page's JavaScript constructors.",
    where: "browser",
    run: nothing,
  },
  {
    name: "js_has",
    parameters: { path },
    result: "bool",
    summary: "Tells whether the page has a JavaScript global.",
    where: "browser",
    pure: true,
    run: () => false,
  },
]);
