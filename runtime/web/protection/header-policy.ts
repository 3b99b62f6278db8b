export interface ContentPolicy {
  readonly header: string;
  /** The header's value, cut where the nonce goes. */
  readonly aroundNonce: readonly string[];
  /** Whether the program said who may frame its pages. */
  readonly choosesFraming: boolean;
}

/** The protective headers. False is "do not send". */
export interface HeaderPolicy {
  /** Null until the program chooses. */
  readonly frame: string | false | null;
  readonly referrer: string | false;
  readonly hsts: string | false;
  readonly content: ContentPolicy | false;
}

export const DEFAULT_POLICY = {
  frame: null,
  referrer: "strict-origin-when-cross-origin",
  hsts: "max-age=31536000",
  content: false,
} as const satisfies HeaderPolicy;
