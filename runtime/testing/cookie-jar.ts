interface Cookie {
  readonly pair: string;
  readonly path: string;
  readonly expires: number;
}

const isUnder = (path: string, scope: string) => path === scope || path.startsWith(scope.replace(/\/?$/, "/"));

/** One site's cookies, as a browser keeps them. */
export class CookieJar {
  private readonly cookies = new Map<string, Cookie>();

  constructor(private readonly now: () => number) {}

  keep(setCookie: string): void {
    const [pair] = setCookie.split(";");
    const path = /; *path=([^;]+)/i.exec(setCookie)?.[1] ?? "/";
    const maxAge = Number(/; *max-age=(-?\d+)/i.exec(setCookie)?.[1] ?? Number.POSITIVE_INFINITY);
    this.cookies.set(`${pair.split("=")[0]};${path}`, { pair, path, expires: this.now() + maxAge * 1000 });
  }

  /** The `cookie` header for a path; undefined if there is nothing to send. */
  header(path: string): string | undefined {
    const sent = [...this.cookies.values()].filter(
      (cookie) => cookie.expires > this.now() && isUnder(path, cookie.path),
    );
    sent.sort((a, b) => b.path.length - a.path.length);
    return sent.length > 0 ? sent.map(({ pair }) => pair).join("; ") : undefined;
  }
}
