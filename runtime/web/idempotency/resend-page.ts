// What a person sees when a form's key is refused. The page carries all the fields, so one click sends them again.

import type { Context } from "../../context/context.ts";
import { escapeHtml } from "../../values/escape.ts";
import type { Response } from "../../values/value.ts";
import type { WebRequest } from "../request/request.ts";
import { ownPage } from "../responses/own-page.ts";
import { KEY_FIELD } from "./repeats.ts";

/** The fields are hidden, since nothing in a request says which of them is a password. */
function resendForm({ body, message }: WebRequest, button: string, newKey?: string): string {
  const fields = body.pairs().map(([name, value]) => {
    const sent = name === KEY_FIELD ? (newKey ?? value) : value;
    return `<input type="hidden" name="${escapeHtml(name)}" value="${escapeHtml(sent)}">`;
  });
  // No page can put a file into an input.
  const files = body.uploads().map(({ field, filename }) => {
    const input = `<input type="file" name="${escapeHtml(field)}" required>`;
    return `<label>Choose <bdi>${escapeHtml(filename)}</bdi> again: ${input}</label>`;
  });
  const type = message.parts ? ' enctype="multipart/form-data"' : "";
  return `<form method="post"${type}>${fields.join("")}${files.join("")}<p><button>${button}</button></p></form>`;
}

/** The page for a visitor who went back to a form that they had sent, edited it, and sent it again. */
export function alreadySentPage(ctx: Context, request: WebRequest): Response {
  const title = "You have sent this form before";
  const content = [
    `<h1>${title}</h1>`,
    "<p>What you sent the first time was accepted, and it stays as it is. <strong>What you sent just now has not been saved.</strong></p>",
    "<p>You can send it as a new one, in addition to the first. To leave it at the first, go back.</p>",
    resendForm(request, "Send it as a new one", ctx.program.host.secureToken(16, "base64url")),
  ];
  return ownPage(ctx, 422, title, content.join(""));
}

export function stillRunningPage(ctx: Context, request: WebRequest): Response {
  const title = "Your form is still being handled";
  const content = `<h1>${title}</h1><p>Wait a moment, then look again. It will not be handled twice.</p>`;
  return ownPage(ctx, 409, title, content + resendForm(request, "Look again"));
}
