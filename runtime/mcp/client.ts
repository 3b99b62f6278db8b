import { isMap, sizeOf } from "../values/map.ts";
import type { Value, ValueMap } from "../values/value.ts";
import {
  echoed,
  INVALID_PARAMS,
  malformed,
  member,
  type RpcError,
  textMember,
  UNSUPPORTED_VERSION,
} from "./json-rpc.ts";

/** In this revision each request describes its client, and nothing is remembered between two. */
export const MODERN = "2026-07-28";

/** The revisions that begin with `initialize`, newest first. */
export const HANDSHAKE_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26"] as const;

export type HandshakeRevision = (typeof HANDSHAKE_REVISIONS)[number];
export type Revision = typeof MODERN | HandshakeRevision;

/** It has batches, and neither questions nor typed results. */
export const OLDEST = "2025-03-26";

/** The program at the other end, as it describes itself. None of this proves anything. */
export interface Client {
  readonly revision: Revision;
  readonly canAsk: boolean;
  readonly name: string | null;
  readonly version: string | null;
}

const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";
const INFO_KEY = "io.modelcontextprotocol/clientInfo";

/** A handshake client's name rides in a header on each later request. */
const MAX_NAME_LENGTH = 100;

export const isHandshakeRevision = (version: Value): version is HandshakeRevision =>
  HANDSHAKE_REVISIONS.includes(version as HandshakeRevision);

/** The revision that a request names for itself. Null means that it relies on a handshake. */
export const declaredVersion = (params: Value): Value => member(member(params, "_meta"), VERSION_KEY);

export const missingMeta = (key = VERSION_KEY): RpcError =>
  malformed(INVALID_PARAMS, `\`params._meta\` must have "${key}"`);

export const unsupportedVersion = (requested: string): RpcError =>
  malformed(UNSUPPORTED_VERSION, `protocol version ${echoed(requested)} is not served`, {
    supported: [MODERN],
    requested,
  });

function showsForms(capabilities: Value): boolean {
  const elicitation = member(capabilities, "elicitation");
  return isMap(elicitation) && (sizeOf(elicitation) === 0 || isMap(member(elicitation, "form")));
}

function shortText(info: Value, key: string): string | null {
  const text = textMember(info, key);
  return text === null || text.length <= MAX_NAME_LENGTH
    ? text
    : text.slice(0, MAX_NAME_LENGTH).replace(/\p{Cs}$/u, "");
}

const describe = (revision: Revision, capabilities: Value, info: Value): Client => ({
  revision,
  canAsk: revision !== OLDEST && showsForms(capabilities),
  name: shortText(info, "name"),
  version: shortText(info, "version"),
});

export function modernClient(params: ValueMap): Client {
  const meta = member(params, "_meta");
  const version = textMember(meta, VERSION_KEY);
  if (version === null) throw missingMeta();
  if (version !== MODERN) throw unsupportedVersion(version);
  const capabilities = member(meta, CAPABILITIES_KEY);
  if (!isMap(capabilities)) throw missingMeta(CAPABILITIES_KEY);
  return describe(MODERN, capabilities, member(meta, INFO_KEY));
}

/** From the params of `initialize`. */
export function handshakeClient(params: ValueMap): Client {
  const wanted = textMember(params, "protocolVersion");
  if (wanted === null) throw malformed(INVALID_PARAMS, "`initialize` needs a `protocolVersion`");
  const revision = isHandshakeRevision(wanted) ? wanted : HANDSHAKE_REVISIONS[0];
  return describe(revision, member(params, "capabilities"), member(params, "clientInfo"));
}

/** A handshake client whose `initialize` is not at hand. */
export const unknownClient = (revision: HandshakeRevision): Client => describe(revision, null, null);
