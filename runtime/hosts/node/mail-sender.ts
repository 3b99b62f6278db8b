import { Socket } from "node:net";
import { createTransport } from "nodemailer";
import type { Mailbox, OutgoingMail } from "../../context/host-mail.ts";
import { isLoopback } from "./loopback.ts";

function serverAt(address: string) {
  const url = URL.parse(address);
  if (url === null || !/^smtps?:$/.test(url.protocol) || url.hostname === "") {
    throw new Error("SMTP_URL must look like smtps://user:password@host, with any @, / or # in the password escaped");
  }
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const secure = url.protocol === "smtps:" || url.port === "465";
  const [user, pass] = [url.username, url.password].map(decodeURIComponent);
  return {
    host,
    port: Number(url.port || (secure ? 465 : 587)),
    secure,
    auth: user ? { user, pass } : undefined,
    // Otherwise an attacker on the network could remove the server's offer of TLS, and read the password.
    requireTLS: user !== "" && !isLoopback(host),
    // A relay on this machine seldom has a certificate that can be checked, and nothing is in between.
    tls: !secure && isLoopback(host) ? { rejectUnauthorized: false } : undefined,
  };
}

async function deliver(address: string, from: Mailbox, mail: OutgoingMail, socket: Socket): Promise<string | null> {
  const transport = createTransport({ ...serverAt(address), socket, disableFileAccess: true, disableUrlAccess: true });
  const { accepted, rejected } = await transport.sendMail({
    from,
    to: [...mail.to],
    cc: [...mail.cc],
    bcc: [...mail.bcc],
    replyTo: [...mail.replyTo],
    subject: mail.subject,
    text: mail.text ?? undefined,
    html: mail.html ?? undefined,
    headers: Object.fromEntries(mail.headers),
    attachments: mail.attachments.map(({ filename, content, type, cid }) => ({
      filename,
      content: Buffer.from(content),
      contentType: type,
      cid,
      // As text, a file's line ends would be changed on the way.
      contentTransferEncoding: "base64",
    })),
  });
  return rejected.length === 0
    ? null
    : `the server refused ${rejected.join(", ")}, and took it for ${accepted.join(", ")}`;
}

export async function sendMail(address: string | undefined, mail: OutgoingMail): Promise<string | null> {
  if (!address) return "SMTP_URL is not set";
  if (mail.from === null) return "MAIL_FROM is not set, and the message has no `from`";
  // The library times each step apart, so a server that answers a little at a time could hold it for ever.
  const socket = new Socket();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<string>((resolve) => {
    timer = setTimeout(() => {
      resolve("the mail server did not finish in time");
      // If its host's name is still being looked up, the socket has yet to be connected.
      socket.destroy().on("connect", () => socket.destroy());
    }, mail.timeoutMs);
  });
  const delivered = deliver(address, mail.from, mail, socket).catch((error: Error) => error.message);
  return Promise.race([delivered, late]).finally(() => clearTimeout(timer));
}
