import type { Context } from "../../context/context.ts";
import type { Program } from "../../context/program.ts";
import type { WebRequest } from "../../web/request/request.ts";
import { percentDecode } from "../../web/request/url-text.ts";
import { isSigned, sign } from "../../web/sessions/secret.ts";
import type { Grant } from "../tokens/token.ts";
import { OAuthError } from "./answers.ts";
import type { Parameters } from "./parameters.ts";

export const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"];

const PURPOSE = "mcp client secret";

/** It is derived from the id, so there is no secret to store. */
export const clientSecret = (program: Program, clientId: string): string => sign(program, PURPOSE, clientId);

/** Who the sender of a token request says that it is. */
export interface PresentedClient {
  readonly id: string | null;
  readonly secret: string | null;
}

/** From HTTP Basic, or from the form (RFC 6749, 2.3.1). */
export function presentedClient(ctx: Context, { headers }: WebRequest, form: Parameters): PresentedClient {
  const inForm = { id: form.optional("client_id"), secret: form.optional("client_secret") };
  const encoded = /^basic +([\w+/=-]+)$/i.exec(headers.authorization ?? "")?.[1];
  const [, id, secret] = /^([^:]+):?(.*)$/.exec((encoded && ctx.program.host.base64UrlToText(encoded)) ?? "") ?? [];
  // With another id in the form, the header is a proxy's own, such as the password of a staging site.
  if (id === undefined || (inForm.id !== null && inForm.id !== percentDecode(id))) return inForm;
  return { id: percentDecode(id), secret: percentDecode(secret) || inForm.secret };
}

export function checkSecret({ program }: Context, { clientId, needsSecret }: Grant, { secret }: PresentedClient): void {
  if (!needsSecret || (secret !== null && isSigned(program, PURPOSE, clientId, secret))) return;
  const headers = { "www-authenticate": 'Basic realm="mcp"' };
  throw new OAuthError("invalid_client", "the client secret is missing or wrong", 401, headers);
}
