import { equalInConstantTime } from "../../context/host-crypto.ts";
import type { Program } from "../../context/program.ts";
import { utf8Length } from "../../values/text.ts";

const KEY_BYTES = 32;
const KEY_FILE = ".quillo/secret";

function readKey(program: Program): string {
  const given = program.host.env("QUILLO_SECRET");
  if (given && utf8Length(given) < KEY_BYTES) {
    program.log(null, `warning: QUILLO_SECRET is under ${KEY_BYTES} bytes, so sessions may be open to forgery`);
  }
  return given || keptKey(program);
}

function signingKey(program: Program): string {
  program.web.signingKey ??= readKey(program);
  return program.web.signingKey;
}

function keptKey(program: Program): string {
  const fresh = program.host.secureToken(KEY_BYTES, "base64url");
  let problem = "it is empty";
  try {
    const kept = program.host.keepPrivateFile(KEY_FILE, `${fresh}\n`).trim();
    if (kept !== "") return kept;
  } catch (error) {
    problem = (error as Error).message;
  }
  program.log(
    null,
    `warning: cannot keep a key in ${KEY_FILE} (${problem}), so sessions end with this run: set QUILLO_SECRET`,
  );
  return fresh;
}

/** Gives any warning about a key from the environment now, and not at the first sign-in. */
export function checkGivenSecret(program: Program): void {
  if (program.host.env("QUILLO_SECRET")) signingKey(program);
}

/** The purpose keeps a signature that was made for one thing from passing for another. */
export const sign = (program: Program, purpose: string, text: string): string =>
  program.host.hmacSha256(signingKey(program), `${purpose}\n${text}`, "base64url");

export const isSigned = (program: Program, purpose: string, text: string, signature: string): boolean =>
  equalInConstantTime(signature, sign(program, purpose, text));
