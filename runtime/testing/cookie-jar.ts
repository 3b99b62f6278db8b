import { parseSetCookie } from "cookie";

/** Where a request goes. A `URL` will do. */
export interface CookieTarget {
  readonly hostname: string;
  readonly pathname: string;
}

interface Cookie {
  readonly name: string;
  readonly value: string;
  readonly host: string;
  readonly reachesSubdomains: boolean;
  readonly path: string;
  readonly expires: number;
}

const isUnder = (path: string, scope: string) => path === scope || path.startsWith(scope.replace(/\/?$/, "/"));

/** Cookies as a browser keeps them, for `visitor()`, the playground and the project's tests. */
export class CookieJar {
  private readonly cookies = new Map<string, Cookie>();

  constructor(private readonly now: () => number) {}

  keep({ hostname }: CookieTarget, setCookie: string): void {
    const {
      name,
      value = "",
      domain,
      path = "/",
      maxAge,
      expires,
    } = parseSetCookie(setCookie, { decode: (text) => text });
    const host = domain?.replace(/^\./, "").toLowerCase() ?? hostname;
    this.cookies.set(`${name};${host};${path}`, {
      name,
      value,
      host,
      reachesSubdomains: domain !== undefined,
      path,
      expires: maxAge === undefined ? (expires?.getTime() ?? Number.POSITIVE_INFINITY) : this.now() + maxAge * 1000,
    });
  }

  /** The `cookie` header of a request; undefined if there is nothing to send. */
  header({ hostname, pathname }: CookieTarget): string | undefined {
    const sent = [...this.cookies.values()]
      .filter(
        ({ host, reachesSubdomains }) => hostname === host || (reachesSubdomains && hostname.endsWith(`.${host}`)),
      )
      .filter(({ path, expires }) => isUnder(pathname, path) && expires > this.now())
      .sort((a, b) => b.path.length - a.path.length);
    return sent.length > 0 ? sent.map(({ name, value }) => `${name}=${value}`).join("; ") : undefined;
  }
}
