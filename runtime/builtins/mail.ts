import { group } from "./declare.ts";

const recipients = (about: string) => ({ type: "str | map | list", about });

export const MAIL = group("Mail", [
  {
    name: "mail.send",
    parameters: {
      message: {
        type: "map",
        about: "Who it is for, and what it says",
        options: {
          to: recipients("An address, `{ name, address }`, or a list of these"),
          subject: { type: "str", about: "Line breaks in it become spaces" },
          text: { type: "str", about: "The message as plain text" },
          html: { type: "html", about: "The message as markup" },
          attachments: { type: "list", about: "Maps of `filename` and `content`, and perhaps `type` and `cid`" },
          from: { type: "str | map", about: "The sender", default: "the variable `MAIL_FROM`" },
          reply_to: recipients("Where replies go"),
          cc: recipients("Who gets a copy"),
          bcc: recipients("Who gets a copy that the others are not told of"),
          headers: { type: "map", about: "Further headers, such as `List-Unsubscribe`" },
          timeout: { type: "num | str", duration: true, about: "Seconds for the whole exchange", default: "`30`" },
        },
      },
    },
    result: "null | error(str)",
    summary: "Sends an email through the server at `SMTP_URL`.",
    effects: ["net"],
    waits: "always",
    changes: "always",
    where: "server",
    load: async () => (await import("../web/mail/send.ts")).sendMail,
  },
]);
