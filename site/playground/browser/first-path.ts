/** The address at which a program's Browser pane opens: its home page, or else its first page with a fixed path. */
export const firstPathOf = (source: string): string =>
  /^route GET \/\s/m.test(source) ? "/" : (/^route GET (\/[\w/.-]+)\s/m.exec(source)?.[1] ?? "/");
