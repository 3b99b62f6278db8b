import type { Value, ValueMap } from "../values/value.ts";

/** What the layers below `web/`, and emitted code, know of the request being answered. */
export interface CurrentRequest {
  readonly id: string;
  /** The W3C header that names the caller's trace, if it sent a valid one. */
  readonly traceparent: string | undefined;
  /** Set when a statement found no tenant's database: a 500 then ends as a 404. */
  lacksTenant: boolean;
  /**
   * The id of the middleware whose result came from a lookup, so that its null refuses the request. See
   * analysis/guards/middleware.ts.
   */
  lookedUpBy: string | null;
  /** `request.NAME`, worked out on first need; null for a name that it lacks. */
  field(name: string): Value;
  /** `request` as a whole. */
  whole(): ValueMap;
  /** What an entry of `request.files` holds; null for any other map. */
  uploaded(upload: ValueMap): string | Uint8Array | null;
  /** Every value sent under a name, for a `[T]` pattern. */
  all(part: "query" | "form" | "files", name: string): readonly Value[];
}
