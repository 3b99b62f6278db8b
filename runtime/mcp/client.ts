import { isMap, sizeOf } from "../values/map.ts";
import type { Value, ValueMap } from "../values/value.ts";
import { APP_MEDIA_TYPE, APPS_EXTENSION } from "./apps/protocol.ts";
import {
  echoed,
  INVALID_PARAMS,
  malformed,
  member,
  type RpcError,
  textMember,
  UNSUPPORTED_VERSION,
} from "./json-rpc.ts";
import {
  type HandshakeRevision,
  isHandshakeRevision,
  MODERN,
  NEWEST_HANDSHAKE,
  type Revision,
  supports,
} from "./revisions.ts";

/** The program at the other end, as it describes itself. None of this proves anything. */
export interface Client {
  readonly revision: Revision;
  readonly canAsk: boolean;
  /** It has the MCP Apps extension, and so can show a component. */
  readonly showsApps?: boolean;
  readonly name: string | null;
  readonly version: string | null;
}

const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";
const INFO_KEY = "io.modelcontextprotocol/clientInfo";

/** A handshake client's name is part of its session id, which it sends in a header with every request. */
const MAX_NAME_LENGTH = 100;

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

function showsApps(capabilities: Value): boolean {
  const mediaTypes = member(member(member(capabilities, "extensions"), APPS_EXTENSION), "mimeTypes");
  return Array.isArray(mediaTypes) && mediaTypes.includes(APP_MEDIA_TYPE);
}

function shortText(info: Value, key: string): string | null {
  const text = textMember(info, key);
  return text === null || text.length <= MAX_NAME_LENGTH
    ? text
    : text.slice(0, MAX_NAME_LENGTH).replace(/\p{Cs}$/u, "");
}

const describe = (revision: Revision, capabilities: Value, info: Value): Client => ({
  revision,
  canAsk: supports(revision, "forms") && showsForms(capabilities),
  showsApps: showsApps(capabilities),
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
export function handshakeClient(params: ValueMap, transport: "http" | "stdio"): Client {
  const wanted = textMember(params, "protocolVersion");
  if (wanted === null) throw malformed(INVALID_PARAMS, "`initialize` needs a `protocolVersion`");
  const isServed = isHandshakeRevision(wanted) && (transport === "stdio" || supports(wanted, "streamableHttp"));
  const revision = isServed ? wanted : NEWEST_HANDSHAKE;
  return describe(revision, member(params, "capabilities"), member(params, "clientInfo"));
}

/** A handshake client whose `initialize` this process has not seen. */
export const unknownClient = (revision: HandshakeRevision): Client => describe(revision, null, null);
