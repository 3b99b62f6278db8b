import { parseSetCookie } from "cookie";

interface Kept {
  readonly pair: string;
  readonly host: string;
  readonly reachesSubdomains: boolean;
  readonly path: string;
  readonly expires: number;
}

const isUnder = (path: string, folder: string) => path === folder || path.startsWith(folder.replace(/\/?$/, "/"));

/** The program's cookies. They never touch the real browser's. */
export class CookieJar {
  private readonly cookies = new Map<string, Kept>();

  keep(url: URL, header: string) {
    const { name, value, domain, path = "/", maxAge, expires } = parseSetCookie(header, { decode: (text) => text });
    const host = domain?.replace(/^\./, "") ?? url.hostname;
    this.cookies.set(`${name};${host};${path}`, {
      pair: `${name}=${value}`,
      host,
      reachesSubdomains: domain !== undefined,
      path,
      expires: maxAge === undefined ? (expires?.getTime() ?? Number.POSITIVE_INFINITY) : Date.now() + maxAge * 1000,
    });
  }

  headerFor({ hostname, pathname }: URL): string {
    return [...this.cookies.values()]
      .filter(
        ({ host, reachesSubdomains }) => hostname === host || (reachesSubdomains && hostname.endsWith(`.${host}`)),
      )
      .filter(({ path, expires }) => isUnder(pathname, path) && expires > Date.now())
      .map(({ pair }) => pair)
      .join("; ");
  }
}
