import type { Fn } from "../values/value.ts";
import type { Mount } from "../web/mount.ts";
import type { OAuthServer } from "./oauth/server.ts";

/** A program's door, and what its top level has said about it. */
export class DoorSettings {
  /** Null if the program has no tools. */
  mount: Mount | null = null;
  oauth: OAuthServer | null = null;
  readonly guards: Fn[] = [];
  readonly auditors: Fn[] = [];
}
