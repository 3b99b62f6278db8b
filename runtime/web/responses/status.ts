import { fail } from "../../values/failure.ts";

export const REDIRECTS: readonly (number | bigint)[] = [301, 302, 303, 307, 308];

export function checkStatus(status: number | bigint): void {
  if (status < 200 || status > 599) fail(`the status must be from 200 to 599, not ${status}`);
}
