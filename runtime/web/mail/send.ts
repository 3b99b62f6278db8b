import type { Context } from "../../context/context.ts";
import type { MailAttachment, OutgoingMail } from "../../context/host-mail.ts";
import { escapeControls } from "../../context/log-lines.ts";
import { mustBeSeen } from "../../context/unseen-errors.ts";
import { refuseError } from "../../values/errors.ts";
import { fail } from "../../values/failure.ts";
import { itemsOf } from "../../values/list.ts";
import { entriesOf, isMap } from "../../values/map.ts";
import { readOptions } from "../../values/options.ts";
import { nestedText, textOf } from "../../values/print.ts";
import { builtinError, type Eventually, type Html, type List, type Value, type ValueMap } from "../../values/value.ts";
import { FILE_FIELDS, type FileFields } from "../client/outgoing-body.ts";
import { BadMessage, mailboxesOf, mailboxOf, onOneLine } from "./addresses.ts";
import { describeMail } from "./describe.ts";

const DEFAULT_TIMEOUT_SECONDS = 30;

/** Those that say who gets the message, or how it is put together. */
const RESERVED_HEADER = /^(?:from|sender|to|cc|bcc|reply-to|subject|mime-version|content-.*|resent-.*)$/i;

const ATTACHMENT_FIELDS = { ...FILE_FIELDS, cid: { type: "str" } };

interface Message {
  readonly to?: Value;
  readonly cc?: Value;
  readonly bcc?: Value;
  readonly from?: Value;
  readonly reply_to?: Value;
  readonly subject?: string;
  readonly text?: string;
  readonly html?: Html;
  readonly attachments?: List;
  readonly headers?: ValueMap;
  readonly timeout?: number;
}

function attachmentOf(ctx: Context, given: Value): MailAttachment {
  refuseError(given);
  const fields = isMap(given) ? readOptions<FileFields & { cid?: string }>(given, ATTACHMENT_FIELDS) : undefined;
  const { filename, content, type, cid } = fields ?? {};
  if (filename === undefined || content === undefined) fail("an attachment is a map with `filename` and `content`");
  return {
    filename: onOneLine(filename),
    content: typeof content === "string" ? ctx.program.host.encodeUtf8(content) : content,
    type: type && onOneLine(type),
    cid: cid && onOneLine(cid),
  };
}

function headerOf([name, value]: [string, Value]): [string, string][] {
  if (!/^[\w-]+$/.test(name) || RESERVED_HEADER.test(name)) fail(`${nestedText(name)} cannot be set in \`headers\``);
  refuseError(value);
  return value === null ? [] : [[name, onOneLine(textOf(value))]];
}

function mailOf(ctx: Context, message: Message): OutgoingMail {
  const { from, subject, text = null, html, timeout = DEFAULT_TIMEOUT_SECONDS } = message;
  if (subject === undefined) fail("the message needs a `subject`");
  if (text === null && html === undefined) fail("the message needs `text`, `html` or both");
  const sender = from ?? (ctx.program.host.env("MAIL_FROM") || null);
  const mail = {
    from: sender === null ? null : mailboxOf(from === undefined ? "MAIL_FROM" : "`from`", sender),
    to: mailboxesOf("to", message.to),
    cc: mailboxesOf("cc", message.cc),
    bcc: mailboxesOf("bcc", message.bcc),
    replyTo: mailboxesOf("reply_to", message.reply_to),
    subject: onOneLine(subject),
    text,
    html: html?.markup ?? null,
    headers: entriesOf(message.headers ?? {}).flatMap(headerOf),
    attachments: itemsOf(message.attachments ?? []).map((one) => attachmentOf(ctx, one)),
    timeoutMs: 1000 * timeout,
  };
  if (mail.to.length + mail.cc.length + mail.bcc.length === 0) throw new BadMessage("it has no recipient");
  return mail;
}

const notSent = (ctx: Context, reason: string) =>
  mustBeSeen(ctx, builtinError(`the mail could not be sent: ${reason}`));

export function sendMail(ctx: Context, message: Message): Eventually<Value> {
  const { program } = ctx;
  let mail: OutgoingMail;
  try {
    mail = mailOf(ctx, message);
  } catch (thrown) {
    if (thrown instanceof BadMessage) return notSent(ctx, thrown.reason);
    throw thrown;
  }
  if (!program.settings.watch)
    return program.host.sendMail(mail).then((problem) => (problem === null ? null : notSent(ctx, problem)));
  program.print(ctx, `mail (not sent under --watch) ${describeMail(mail).map(escapeControls).join("\n  ")}`);
  return null;
}
