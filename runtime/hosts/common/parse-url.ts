import type { NetworkHost } from "../../context/host-network.ts";

export const parseUrl: NetworkHost["parseUrl"] = (text, base) => {
  if (!URL.canParse(text, base)) return null;
  const { href, origin } = new URL(text, base);
  return { href, origin };
};
