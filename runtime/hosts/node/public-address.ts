import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

const GLOBAL_V6 = ipaddr.IPv6.parseCIDR("2000::/3");
/** These carry an IPv4 address in their last 32 bits: mapped, or behind NAT64. */
const CARRYING_V4 = ["::ffff:0:0/96", "64:ff9b::/96"].map((range) => ipaddr.IPv6.parseCIDR(range));

/** False for loopback, private, link-local and reserved addresses, and for anything that is no address. */
export function isPublicAddress(text: string): boolean {
  // The library reads `::1.2.3.4`, a form long retired, as if it were mapped.
  if (isIP(text) === 0 || /^::\d+\./.test(text) || !ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  if (CARRYING_V4.some((range) => address.match(range)))
    return isPublicAddress(address.toByteArray().slice(12).join("."));
  return address.match(GLOBAL_V6) && address.range() === "unicast";
}
