/** A line that a message points at. `file` is a path, or `setup` or `scenario`. */
export interface Place {
  readonly file: string;
  readonly line: number;
}

/** Only at the start of a message, so that a "line 3" which a program prints among other words is no place. */
const PLACE = /^\s*(?:it failed: |log: )?(?:(?:(setup|scenario) )?line (\d+)|(\S+\.\w+):(\d+))(?::\d+)?(?::|$)/gm;

/** The distinct places that an example's messages name. The main file goes by no name in them. */
export function placesIn(messages: string, mainFile: string): Place[] {
  const places = [...messages.matchAll(PLACE)].map(([, text, line, path, lineOfPath]) => ({
    file: path ?? text ?? mainFile,
    line: Number(line ?? lineOfPath),
  }));
  return [...new Map(places.map((place) => [`${place.file}:${place.line}`, place])).values()];
}
