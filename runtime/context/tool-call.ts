/** What the layers below `mcp/` know of the tool call being answered. */
export interface CurrentToolCall {
  /** Whether the tool may ask the person; `parallel` then runs in order. */
  readonly mayAsk: boolean;
  /** Whether the database must refuse writes. */
  readonly readOnly: boolean;
  /** Told just before anything is changed, after which no question may come. It throws if the call was cancelled. */
  noteChange(what: string): void;
}
