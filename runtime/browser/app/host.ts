// JSON-RPC with the AI client that shows this frame, over `postMessage`. The extension's own class for this brings
// a schema library, and is several times the size of a page's whole script.

interface Message {
  readonly jsonrpc?: string;
  readonly id?: number | string;
  readonly method?: string;
  readonly params?: unknown;
  readonly result?: unknown;
  readonly error?: HostError;
}

/** The error that a request is rejected with. The AI client passes on the server's error as it is. */
export interface HostError {
  readonly code: number;
  readonly message: string;
}

const METHOD_NOT_FOUND = -32601;

const pending = new Map<Message["id"], (answer: Message) => void>();
let lastId = 0;

const send = (message: Message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

export const notify = (method: string, params: object = {}): void => send({ method, params });

export function request<Result>(method: string, params: object): Promise<Result> {
  return new Promise((resolve, reject) => {
    pending.set(++lastId, ({ result, error }) => (error ? reject(error) : resolve(result as Result)));
    send({ id: lastId, method, params });
  });
}

/** Gives each of the host's notifications and requests to its handler. A request's result is always empty. */
export function listen(handlers: Readonly<Record<string, (params: never) => unknown>>): void {
  addEventListener("message", ({ source, data }: MessageEvent<Message | null>) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params = {} } = data;
    if (method === undefined) {
      pending.get(id)?.(data);
      pending.delete(id);
      return;
    }
    const isKnown = Object.hasOwn(handlers, method);
    if (isKnown) handlers[method](params as never);
    if (id === undefined) return;
    send(isKnown ? { id, result: {} } : { id, error: { code: METHOD_NOT_FOUND, message: `no method ${method}` } });
  });
}
