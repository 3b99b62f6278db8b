import { entryOf } from "../values/map.ts";
import { toNumber } from "../values/numbers.ts";
import { builtinError, type Float, type Int, type Value, type ValueMap } from "../values/value.ts";
import { parseWire } from "../values/wire.ts";
import { COOKIES_CHANGED, LIVE_PATH } from "../web/components/protocol.ts";
import type { Instance } from "./dom/component.ts";
import { pageOwner } from "./page-owner.ts";
import { leavesPage, outcomeOf, writeArguments } from "./server-calls.ts";
import { Cell, type Code } from "./signals.ts";
import { type LiveSocket, pageAddress, transport } from "./transport.ts";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 30_000;

interface Subscription {
  /** The JSON message that subscribes to it. */
  request(): string;
  receive(message: ValueMap): void;
}

const subscriptions = /* @__PURE__ */ new Map<number, Subscription>();
let lastId = 0;
let socket: LiveSocket | undefined;
let isOpen = false;
let retryMs = FIRST_RETRY_MS;
let retry: ReturnType<typeof setTimeout> | undefined;

function disconnect(): void {
  clearTimeout(retry);
  if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close();
  socket = undefined;
  isOpen = false;
  for (const event of ["online", COOKIES_CHANGED]) removeEventListener(event, connect);
}

/** A socket keeps the cookies that it was opened with, so new ones need a new socket. */
function connect(): void {
  disconnect();
  for (const event of ["online", COOKIES_CHANGED]) addEventListener(event, connect);
  socket = transport.openSocket(LIVE_PATH);
  socket.onopen = () => {
    isOpen = true;
    for (const subscription of subscriptions.values()) socket?.send(subscription.request());
  };
  socket.onmessage = ({ data }) => {
    retryMs = FIRST_RETRY_MS;
    const message = parseWire(data) as ValueMap;
    subscriptions.get(entryOf(message, "id") as number)?.receive(message);
  };
  socket.onclose = () => {
    isOpen = false;
    // The delay is random, so that not all pages reconnect to a restarted server at once.
    retry = setTimeout(connect, retryMs * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
  };
}

function subscribe(id: number, subscription: Subscription): void {
  subscriptions.set(id, subscription);
  if (!socket) connect();
  else if (isOpen) socket.send(subscription.request());
}

function unsubscribe(id: number): void {
  if (!subscriptions.delete(id)) return;
  if (isOpen) socket?.send(`{"id":${id}}`);
  // Close the socket only after this update, which may add another subscription.
  queueMicrotask(() => subscriptions.size || disconnect());
}

class LiveCell extends Cell {
  readonly isWaiting = new Cell(false);
}

/**
 * Implements `state x = live(name, ...)`. The server saves two states for it: the result, and then its arguments,
 * ticket and digest.
 */
export function liveState(
  self: Instance,
  index: number,
  name: string,
  spacingMs: Int | Float,
  args: Code<Value[]>,
): Cell {
  const cell = new LiveCell(self.saved[index] ?? null);
  let [asked, ticket, digest] = (self.saved[index + 1] ?? []) as (string | undefined)[];
  let id = 0;
  self.add(() => unsubscribe(id));
  self.statement((ctx) => {
    const written = writeArguments(name, args(ctx));
    if (written === asked && id) return;
    if (written !== asked) {
      ticket = digest = undefined;
      cell.isWaiting.set(true);
    }
    asked = written;
    unsubscribe(id);
    const own = ++lastId;
    id = own;
    subscribe(id, {
      request() {
        const head = JSON.stringify({
          id: own,
          name,
          spacing: toNumber(spacingMs),
          owner: pageOwner(),
          page: pageAddress(),
          ticket,
          digest,
        });
        ticket = undefined;
        return `${head.slice(0, -1)},"args":${written}}`;
      },
      receive(message) {
        const refusal = entryOf(message, "refused") ?? (leavesPage(message) && "the page is being left");
        // A refusal replaces the old data, which the visitor is no longer allowed to see.
        const outcome = refusal ? builtinError(`${name}: ${refusal}`) : outcomeOf(message);
        const problem = entryOf(message, "failed");
        if (problem) console.error(`quillo: live ${name}: ${problem}`);
        if (outcome !== undefined) {
          digest = entryOf(message, "digest") as string;
          cell.set(outcome);
        }
        cell.isWaiting.set(false);
      },
    });
  });
  return cell;
}

export const isWaiting = (state: Cell): boolean => state instanceof LiveCell && state.isWaiting.get();
