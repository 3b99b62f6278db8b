import type { IncomingMessage, ServerResponse } from "node:http";
import { isIP } from "node:net";
import type { FormPart, HttpRequest } from "../../../web/messages.ts";
import { saysHttps } from "../../../web/responses/headers.ts";
import type { AddressRanges } from "./address-ranges.ts";
import { budget } from "./budget.ts";
import { closeOnHangUp } from "./hang-up.ts";
import { Rejected } from "./rejected.ts";

const HOST = /^(?:[\w.~-]+|\[[\da-f:.]+\])(?::\d{0,5})?$/i;
const ABSOLUTE = /^https?:\/\/([^/?#]*)\/?/i;

const unmapped = (address: string) =>
  address.startsWith("::ffff:") && address.includes(".") ? address.slice(7) : address;

/**
 * The client's address from `x-forwarded-for`. It is read from the right, for as long as each address is a trusted
 * proxy.
 */
function forwardedAddress(peer: string, forwarded: string, isTrusted: AddressRanges): string {
  let address = peer;
  for (const entry of forwarded.split(",").reverse()) {
    const next = unmapped(entry.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2"));
    if (!isTrusted(address) || isIP(next) === 0) break;
    address = next;
  }
  return address;
}

/** Node's request as the core takes it. */
export class Incoming implements HttpRequest {
  readonly method: string;
  readonly headers: Record<string, string | undefined>;
  target: string;
  body = "";
  bytes: Uint8Array | undefined = undefined;
  textProblem: string | undefined = undefined;
  parts: FormPart[] | undefined = undefined;
  client: string | undefined = undefined;
  private readonly peer: string;
  private releases: (() => void)[] | null = null;

  constructor(
    private readonly raw: IncomingMessage,
    private readonly outgoing: ServerResponse,
    private readonly trusted: AddressRanges | null,
  ) {
    this.method = raw.method as string;
    this.target = raw.url as string;
    this.headers = raw.headers as Record<string, string>;
    // A socket that has closed no longer knows it.
    this.peer = raw.socket.remoteAddress ?? "";
  }

  get ip(): string {
    const peer = unmapped(this.peer);
    const forwarded = this.headers["x-forwarded-for"];
    return this.trusted && forwarded ? forwardedAddress(peer, forwarded, this.trusted) : peer;
  }

  get isHttps(): boolean {
    const isVouchedFor = this.trusted?.(unmapped(this.peer)) && saysHttps(this.headers["x-forwarded-proto"]);
    return isVouchedFor || "encrypted" in this.raw.socket;
  }

  /**
   * A peer on a private network that sends `x-forwarded-for` is a proxy, even if `--trust-proxy` does not name it. The
   * header is not believed for `ip`, but it stops all the proxy's visitors from counting as one client.
   */
  findClient(isPublic: (address: string) => boolean): void {
    const { ip } = this;
    const forwarded = this.headers["x-forwarded-for"];
    if (this.trusted === null && forwarded && !isPublic(ip))
      this.client = `${ip} ${forwarded.split(",").at(-1)?.trim()}`;
  }

  /** Counts bytes of its body against the process's budget, until `release`. False if there is no room for them. */
  hold(bytes: number): boolean {
    if (budget.isFull) return false;
    this.releases ??= [];
    this.releases.push(budget.hold(bytes));
    return true;
  }

  release(): void {
    if (this.releases !== null) for (const release of this.releases.splice(0)) release();
  }

  get hasBody(): boolean {
    const length = this.headers["content-length"];
    return length === undefined ? this.headers["transfer-encoding"] !== undefined : Number(length) > 0;
  }

  onGone(listener: () => void): void {
    const { outgoing } = this;
    if (outgoing.destroyed) return void listener();
    outgoing.once("close", () => outgoing.writableFinished || listener());
    closeOnHangUp(outgoing);
  }

  /** Brings the target to its usual form, and says what is wrong with the head, if anything. */
  checkHead(): Rejected | null {
    if (this.target[0] !== "/") {
      const absolute = ABSOLUTE.exec(this.target);
      if (absolute === null) return new Rejected(400, "the request's target is no path");
      this.headers.host = absolute[1];
      this.target = `/${this.target.slice(absolute[0].length)}`;
    }
    const { host } = this.headers;
    const isSound = host === undefined ? this.raw.httpVersion === "1.0" : HOST.test(host) && this.hostCount() < 2;
    return isSound ? null : new Rejected(400, "the Host header is missing or malformed");
  }

  private hostCount(): number {
    const { rawHeaders } = this.raw;
    let count = 0;
    for (let index = 0; index < rawHeaders.length; index += 2) {
      const name = rawHeaders[index];
      if (name.length === 4 && (name === "Host" || name.toLowerCase() === "host")) count++;
    }
    return count;
  }
}
