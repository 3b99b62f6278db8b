export interface Place {
  /** From the main file's folder. */
  readonly file: string;
  /** Counted from 1. */
  readonly line: number;
}

export interface CallFrame {
  readonly name: string;
  readonly calledAt: Place;
}

/**
 * A failure of the program. Whoever throws it gives only the message: emitted code adds the place and the calls as it
 * unwinds. It is no Error, because a JavaScript stack costs time and is never shown.
 */
export class Failure {
  place: Place | null = null;
  /** Innermost first. */
  readonly calls: CallFrame[] = [];
  /** The function just left, whose call site the next frame out knows. */
  leaving: string | null = null;
  /** The database was out of reach, so a request gets 503 and may be sent again. */
  isOutage = false;

  constructor(
    public message: string,
    /** False for what `attempt` must let through, such as the compute limit. */
    readonly recoverable = true,
  ) {}
}

export function fail(message: string): never {
  throw new Failure(message);
}

/** Unwinds like a failure but is none, and nothing in the program can stop it: `reply`, `exit`, a tool's question. */
export abstract class Signal {}

export const placeText = (place: Place): string => `${place.file}:${place.line}`;

const CALLS_AT_EACH_END = 5;

/** The report of an uncaught failure, without the command's name before it. */
export function describeFailure({ place, message, calls }: Failure): string {
  const line = (call: CallFrame) => `  in ${call.name}, called at ${placeText(call.calledAt)}`;
  const skipped = calls.length - 2 * CALLS_AT_EACH_END;
  const lines =
    skipped > 0
      ? [
          ...calls.slice(0, CALLS_AT_EACH_END).map(line),
          `  ... ${skipped} more`,
          ...calls.slice(-CALLS_AT_EACH_END).map(line),
        ]
      : calls.map(line);
  return [place ? `${placeText(place)}: ${message}` : message, ...lines].join("\n");
}
