// The code of the web's builtins, as one chunk that a script which names none of them never loads.

export { deleteCookie, setCookie } from "./cookies.ts";
export { deleteFile, readFile, readUpload, saveUpload, writeFile } from "./files.ts";
export { allowCrossSite, csp, cspNonce, securityHeaders, siteHeaders } from "./protection.ts";
export { errorPage, redirect, respond } from "./respond.ts";
export {
  configureSessions,
  endSession,
  endSessions,
  renewSession,
  session,
  setSession,
  userSessions,
} from "./session-changes.ts";
export { file, files } from "./static-files.ts";
export { events, stream } from "./streams.ts";
export { cookieOf } from "./visitor.ts";
