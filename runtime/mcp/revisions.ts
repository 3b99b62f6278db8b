import type { Value } from "../values/value.ts";

/** In this revision each request describes its client, and nothing is remembered between two. */
export const MODERN = "2026-07-28";

/** The revisions that begin with `initialize`, newest first. */
const HANDSHAKE_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"] as const;

export type HandshakeRevision = (typeof HANDSHAKE_REVISIONS)[number];
export type Revision = typeof MODERN | HandshakeRevision;

export const NEWEST_HANDSHAKE = HANDSHAKE_REVISIONS[0];

/** What an HTTP request speaks if it names no revision. The one before it used another HTTP transport. */
export const OLDEST_OVER_HTTP = "2025-03-26";

export const isHandshakeRevision = (version: Value): version is HandshakeRevision =>
  HANDSHAKE_REVISIONS.includes(version as HandshakeRevision);

/** The revision that introduced each part of the protocol that not all of them have. */
const INTRODUCED_IN = {
  annotations: "2025-03-26",
  audio: "2025-03-26",
  completionsCapability: "2025-03-26",
  progressMessages: "2025-03-26",
  streamableHttp: OLDEST_OVER_HTTP,
  forms: "2025-06-18",
  resourceLinks: "2025-06-18",
  structuredResults: "2025-06-18",
  titles: "2025-06-18",
  /** A form's `mode`, choices with titles, lists of choices, and defaults for more than booleans. */
  richForms: "2025-11-25",
} as const satisfies Record<string, Revision>;

/** Revisions are dates, so they compare as text. */
export const supports = (revision: Revision, feature: keyof typeof INTRODUCED_IN): boolean =>
  revision >= INTRODUCED_IN[feature];

/** The only revision in which a message may be an array of messages. */
export const BATCH_REVISION = "2025-03-26";
