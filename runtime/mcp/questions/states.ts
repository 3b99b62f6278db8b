import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import { andThen } from "../../context/waiting.ts";
import type { SharedState } from "../../db/shared/state.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { entriesOf, isMap } from "../../values/map.ts";
import type { Eventually, Value, ValueMap } from "../../values/value.ts";
import type { Caller } from "../caller.ts";
import { INVALID_PARAMS, jsonOf, RpcError } from "../json-rpc.ts";
import { purposeFor, seal, unseal } from "../sealing.ts";
import type { Answered, Awaited } from "./forms.ts";

export const QUESTION_LIFETIME_MS = 10 * 60_000;

/** How far a call has come. The client carries it between rounds, and can read it. */
export interface Conversation {
  readonly answers: readonly Answered[];
  readonly awaited: Awaited;
  readonly rounds: number;
}

export interface State extends Conversation {
  readonly nonce: string;
  readonly expires: number;
}

/** What a state is bound to: it is valid only for this caller, tool and arguments. */
export interface Binding {
  readonly caller: Caller;
  readonly tool: string;
  readonly args: ValueMap;
}

/** JSON that does not depend on the order of keys, which a client need not keep. */
function canonical(value: Value): string {
  if (isList(value)) return `[${itemsOf(value).map(canonical)}]`;
  if (!isMap(value)) return jsonOf(value);
  const entries = entriesOf(value).map(([key, item]) => `${JSON.stringify(key)}:${canonical(item)}`);
  return `{${entries.sort()}}`;
}

const refused = (why: string) =>
  new RpcError(INVALID_PARAMS, `the \`requestState\` ${why}, so nothing ran: call the tool again without it`);

/** Signs the states of questions, and lets each be used once. */
export class States {
  /**
   * With no database, the record of used states is in memory and is lost at a restart. States are then signed with this
   * key, so that they expire with the process.
   */
  private processKey: string | null = null;

  constructor(
    private readonly program: Program,
    private readonly shared: SharedState,
  ) {}

  issue(ctx: Context, binding: Binding, conversation: Conversation): string {
    const { host } = this.program;
    const state: State = {
      ...conversation,
      nonce: host.secureToken(16, "base64url"),
      expires: host.now() + QUESTION_LIFETIME_MS,
    };
    return seal(this.program, this.purpose(ctx, binding), state, this.key);
  }

  read(ctx: Context, binding: Binding, text: Value): State {
    const state = typeof text === "string" && unseal<State>(this.program, this.purpose(ctx, binding), text, this.key);
    if (!state) throw refused("was not given to this caller for this tool and these arguments");
    if (state.expires <= this.program.host.now()) throw refused("has expired");
    return state;
  }

  use(ctx: Context, { nonce, expires }: State): Eventually<void> {
    // The record of its use outlasts the state by a margin, for servers whose clocks differ.
    return andThen(this.shared.keys.add(ctx, `state:${nonce}`, "", expires + QUESTION_LIFETIME_MS), (isFirstUse) => {
      if (!isFirstUse) throw refused("was already used");
    });
  }

  private get key(): string | null {
    if (this.shared.isShared) return null;
    this.processKey ??= this.program.host.secureToken(32, "base64url");
    return this.processKey;
  }

  private purpose(ctx: Context, { caller, tool, args }: Binding): string {
    return purposeFor("state", ctx, caller, tool, canonical(args));
  }
}
