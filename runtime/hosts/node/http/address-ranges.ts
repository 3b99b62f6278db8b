import { BlockList, isIP } from "node:net";

/** Addresses and CIDR ranges as one list. Throws an Error that names one that is neither. */
export function addressRanges(ranges: readonly string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [, address = "", prefix] = /^([^/]*)(?:\/(\d+))?$/.exec(range) ?? [];
    const version = isIP(address);
    const bits = version === 4 ? 32 : 128;
    if (version === 0 || Number(prefix) > bits)
      throw new Error(`"${range}" is no address or range such as 10.0.0.0/8.`);
    list.addSubnet(address, Number(prefix ?? bits), version === 4 ? "ipv4" : "ipv6");
  }
  return list;
}
