import { BlockList, isIPv4 } from "node:net";

function blockList(family: "ipv4" | "ipv6", ranges: string): BlockList {
  const list = new BlockList();
  for (const [network, bits] of ranges
    .trim()
    .split(/\s+/)
    .map((range) => range.split("/"))) {
    list.addSubnet(network, Number(bits), family);
  }
  return list;
}

// IANA's special-purpose ranges, with multicast and what is reserved above it.
const SPECIAL_V4 = blockList(
  "ipv4",
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
   192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3`,
);
const GLOBAL_V6 = blockList("ipv6", "2000::/3");
const SPECIAL_V6 = blockList("ipv6", "2001::/23 2001:db8::/32 2002::/16 3fff::/20");
/** An IPv4 address in the last 32 bits: mapped, or behind NAT64. */
const CARRIES_V4 = blockList("ipv6", "::ffff:0:0/96 64:ff9b::/96");

function carriedAddress(address: string): string {
  const pieces = address.split(":");
  const last = pieces[pieces.length - 1];
  if (isIPv4(last)) return last;
  const [high, low] = pieces.slice(-2).map((piece) => Number.parseInt(piece || "0", 16));
  return [high >> 8, high & 255, low >> 8, low & 255].join(".");
}

/** False for loopback, private, link-local and reserved addresses, and for anything that is no address. */
export function isPublicAddress(address: string): boolean {
  if (isIPv4(address)) return !SPECIAL_V4.check(address, "ipv4");
  if (CARRIES_V4.check(address, "ipv6")) return isPublicAddress(carriedAddress(address));
  return GLOBAL_V6.check(address, "ipv6") && !SPECIAL_V6.check(address, "ipv6");
}
