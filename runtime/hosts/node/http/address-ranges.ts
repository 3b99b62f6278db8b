import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

/** Whether an address is in a list. Anything that is no address is not. */
export type AddressRanges = (address: string) => boolean;

/** Reads addresses and CIDR ranges. Throws an Error that names one that is neither. */
export function addressRanges(texts: readonly string[]): AddressRanges {
  const listed = texts.map((text) => {
    const version = isIP(text.split("/")[0]);
    const range = text.includes("/") ? text : `${text}/${version === 4 ? 32 : 128}`;
    if (version === 0 || !ipaddr.isValidCIDR(range))
      throw new Error(`"${text}" is no address or range such as 10.0.0.0/8.`);
    const [network, bits] = ipaddr.parseCIDR(range);
    const isMapped = network instanceof ipaddr.IPv6 && network.isIPv4MappedAddress() && bits >= 96;
    return (isMapped ? [network.toIPv4Address(), bits - 96] : [network, bits]) as [ipaddr.IPv4 | ipaddr.IPv6, number];
  });
  // Nearly every request comes from the same proxy.
  let lastListed: string | null = null;
  return (address) => {
    if (address === lastListed) return true;
    if (!ipaddr.isValid(address) || ipaddr.subnetMatch(ipaddr.process(address), { listed }, "") === "") return false;
    lastListed = address;
    return true;
  };
}
