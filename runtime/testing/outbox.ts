import type { OutgoingMail } from "../context/host-mail.ts";
import { mapFrom } from "../values/map.ts";
import type { Value } from "../values/value.ts";
import { describeMail } from "../web/mail/describe.ts";
import type { Transcript } from "./transcript.ts";

function mailValue({ from, to, cc, bcc, replyTo, subject, text, html, headers, attachments }: OutgoingMail): Value {
  const addresses = (mailboxes: OutgoingMail["to"]) => mailboxes.map(({ address }) => address);
  return {
    from: from?.address ?? null,
    to: addresses(to),
    cc: addresses(cc),
    bcc: addresses(bcc),
    reply_to: addresses(replyTo),
    subject,
    text,
    html,
    headers: mapFrom(headers),
    attachments: attachments.map(({ filename, type = null, content }) => ({ filename, type, content })),
  };
}

/** What takes the program's mail, since nothing may reach a network. */
export class Outbox {
  readonly sent: Value[] = [];
  isDown = false;

  constructor(private readonly stage: { readonly transcript: Transcript }) {}

  take(mail: OutgoingMail): string | null {
    if (this.isDown) return "the mail server is down";
    this.sent.push(mailValue(mail));
    this.stage.transcript.step("mail:", describeMail(mail));
    return null;
  }
}
