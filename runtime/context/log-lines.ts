export type Level = "info" | "warn" | "error";

const CONTROL = /[\p{Cc}\u2028\u2029]/u;
const CONTROLS = /[\p{Cc}\u2028\u2029]/gu;

const hexOf = (control: string) => control.charCodeAt(0).toString(16);

/** Keeps a value from forging a line of the log, or steering the terminal that shows it. */
export const escapeControls = (text: string): string =>
  CONTROL.test(text)
    ? text.replace(CONTROLS, (control) => (control === "\n" ? "\\n" : `\\u{${hexOf(control)}}`))
    : text;

/** JSON allows some controls unescaped, and some readers of logs end a line at them. */
export const escapeJsonControls = (json: string): string =>
  CONTROL.test(json) ? json.replace(CONTROLS, (control) => `\\u${hexOf(control).padStart(4, "0")}`) : json;

// Writing a date costs more than the rest of a line, and a busy server logs many lines in one millisecond.
let lastTime = Number.NaN;
let lastTimeText = "";

export function timeText(time: number): string {
  if (time !== lastTime) [lastTime, lastTimeText] = [time, new Date(time).toISOString()];
  return lastTimeText;
}

/** A line of `--log json`. Fields that are undefined are left out. */
export const jsonLine = (time: number, level: Level, fields: object): string =>
  escapeJsonControls(JSON.stringify({ time: timeText(time), level, ...fields }));
