/** A script's standard input. Only `quillo run` has one: elsewhere it is a protocol's channel, or there is none. */
export interface ScriptInput {
  /** All that has not been read yet. */
  readAll(): Promise<string>;
  /** Without its line end; null once the input has ended. */
  readLine(): Promise<string | null>;
}
