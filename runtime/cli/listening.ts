export interface Listening {
  readonly host: string;
  readonly port: number;
  readonly drainMs: number;
}

export const urlOf = (host: string, port: number): string =>
  `http://${host.includes(":") ? `[${host}]` : host}:${port}`;

export function bindProblem({ code, message }: NodeJS.ErrnoException, { host, port }: Listening): string {
  if (code === "EADDRINUSE") return `port ${port} is in use: stop what is using it, or choose another with --port`;
  if (code === "EACCES") return `this user may not listen on port ${port}: choose one above 1023 with --port`;
  const isUnknown = code === "EADDRNOTAVAIL" || code === "ENOTFOUND" || code === "EAI_AGAIN";
  return isUnknown ? `--host ${host} is no address of this machine` : `cannot listen on ${host}:${port}: ${message}`;
}
