export interface Mailbox {
  readonly name: string;
  readonly address: string;
}

export interface MailAttachment {
  readonly filename: string;
  readonly content: Uint8Array;
  /** Left out, it follows from the file's name. */
  readonly type?: string;
  readonly cid?: string;
}

/** Already checked: no text in it can add a header or a recipient. */
export interface OutgoingMail {
  readonly from: Mailbox | null;
  readonly to: readonly Mailbox[];
  readonly cc: readonly Mailbox[];
  readonly bcc: readonly Mailbox[];
  readonly replyTo: readonly Mailbox[];
  readonly subject: string;
  readonly text: string | null;
  readonly html: string | null;
  readonly headers: readonly (readonly [string, string])[];
  readonly attachments: readonly MailAttachment[];
  /** For the whole exchange with the server. */
  readonly timeoutMs: number;
}

export interface MailHost {
  /** Hands it to the server at `SMTP_URL`. Gives why that failed, or null. */
  sendMail(mail: OutgoingMail): Promise<string | null>;
}
