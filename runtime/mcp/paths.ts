export const MCP_PATH = "/_quillo/mcp";

export const RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource";
export const SERVER_METADATA_PATH = "/.well-known/oauth-authorization-server";
export const AUTHORIZE_PATH = "/_quillo/oauth/authorize";
export const TOKEN_PATH = "/_quillo/oauth/token";
export const REGISTER_PATH = "/_quillo/oauth/register";
export const REVOKE_PATH = "/_quillo/oauth/revoke";
