import type { Mailbox, OutgoingMail } from "../../context/host-mail.ts";

const mailboxText = ({ name, address }: Mailbox) => (name ? `${name} <${address}>` : address);

/** The lines that show a message in place of sending it. */
export function describeMail({ to, cc, bcc, subject, text, html, attachments }: OutgoingMail): string[] {
  const recipients = Object.entries({ to, cc, bcc })
    .filter(([, mailboxes]) => mailboxes.length > 0)
    .map(([field, mailboxes]) => `${field} ${mailboxes.map(mailboxText).join(", ")}`);
  return [
    `${recipients.join("; ")}: ${subject}`,
    ...(text ?? html ?? "").trim().split(/\r?\n/),
    ...attachments.map(({ filename, content }) => `(attached: ${filename}, ${content.length} bytes)`),
  ];
}
