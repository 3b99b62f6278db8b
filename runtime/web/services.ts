import type { Program } from "../context/program.ts";
import type { Frame } from "./components/frames.ts";
import type { Mount } from "./mount.ts";
import { RateLimits } from "./protection/rate-limits.ts";
import { Sessions } from "./sessions/sessions.ts";
import { WebSettings } from "./settings.ts";

declare module "../context/program.ts" {
  interface Program {
    /** Set by `link`. */
    web: WebServices;
  }
}

/** The objects of `web/` that a program has one of. */
export class WebServices {
  readonly settings = new WebSettings();
  /** What Quillo serves beside the program's routes. A request is offered to each in turn. */
  readonly mounts: Mount[] = [];
  readonly sessions: Sessions;
  readonly rateLimits: RateLimits;
  /** Read on first need, so that a program which signs nothing keeps no key file. */
  signingKey: string | null = null;
  /** Set if the program has components. The MCP endpoint reaches their code, which loads on demand, through this. */
  makeFrame: ((parts: ReadonlySet<string>) => Frame) | null = null;

  constructor(program: Program) {
    this.sessions = new Sessions(program, this.settings);
    this.rateLimits = new RateLimits(program, program.db.shared);
  }
}
