// The code of the web's builtins, as one chunk that a script which names none of them never loads.

export { deleteFile, readBytes, readText, saveUpload, writeFile } from "./files/files.ts";
export { file, files } from "./files/static-files.ts";
export { allowCrossSite, csp, cspNonce, securityHeaders, siteHeaders } from "./protection/protection.ts";
export { errorPage, redirect, respond } from "./responses/respond.ts";
export { events, stream } from "./responses/streams.ts";
export { deleteCookie, setCookie } from "./sessions/cookies.ts";
export { cookieOf } from "./sessions/current-visitor.ts";
export {
  configureSessions,
  endSession,
  endSessions,
  renewSession,
  session,
  setSession,
  userSessions,
} from "./sessions/session-changes.ts";
