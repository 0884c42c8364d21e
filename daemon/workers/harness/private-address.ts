import { lookup } from "node:dns/promises";
import { BlockList } from "node:net";

const PRIVATE = new BlockList();
for (const range of [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16"],
  ...["172.16.0.0/12", "192.168.0.0/16", "::/127", "fc00::/7", "fe80::/10"],
]) {
  const [address = "", bits] = range.split("/");
  PRIVATE.addSubnet(address, Number(bits), address.includes(":") ? "ipv6" : "ipv4");
}

/** Whether the address is on this machine or its network, and so is no part of the web. */
export async function isPrivateAddress(url: string): Promise<boolean> {
  const host = URL.canParse(url) && new URL(url).hostname.replace(/^\[|\]$/g, "");
  if (!host) return false;
  // Behind a proxy, the names of the web may not resolve here.
  const found = await lookup(host, { all: true }).catch(() => []);
  return found.some(({ address, family }) =>
    PRIVATE.check(address, family === 6 ? "ipv6" : "ipv4"),
  );
}
