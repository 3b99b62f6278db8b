import { isScriptAddress } from "../values/escape.ts";
import { fail } from "../values/failure.ts";

/** For `navigate`, on the server and in the browser. */
export function checkAddress(url: string): void {
  if (isScriptAddress(url)) fail("a `javascript:` or `vbscript:` address would run as a script");
}
