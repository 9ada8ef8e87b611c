import type { LookupAddress } from "node:dns";
import { BlockList, isIP } from "node:net";
import { type HostPattern, matches, type Target } from "../../../domain/hosts.ts";

export interface AllowList {
  /** Named by the settings or the machine, so they may be at any address. */
  trusted: HostPattern[];
  /** Never allowed to lead to the machine or its host, since whoever owns such a name can point it anywhere. */
  named: HostPattern[];
  /** The machine's own addresses, which may look public. */
  own: string[];
}

export type Lookup = (host: string) => Promise<LookupAddress[]>;

/** Packages of every ecosystem are fetched from here. */
export const GITHUB: HostPattern[] = ["github.com", "*.github.com", "*.githubusercontent.com"].map((host) => ({
  host,
}));

export function subnets(list: string[]): BlockList {
  const blocks = new BlockList();
  for (const [address = "", bits] of list.map((entry) => entry.split("/"))) {
    const [family, most] = isIP(address) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
    if (isIP(address) && Number(bits ?? most) <= most) blocks.addSubnet(address, Number(bits ?? most), family);
  }
  return blocks;
}

export function holds(blocks: BlockList, address: string): boolean {
  return blocks.check(address, isIP(address) === 6 ? "ipv6" : "ipv4");
}

/** A private network is not among these, as a company's mirror is on one. */
const NO_SOURCE = subnets([
  ...["0.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "192.0.0.0/24", "224.0.0.0/3"],
  // Azure, where GitHub's runners are, serves its machines' settings here.
  "168.63.129.16",
  // These carry an IPv4 address, which could be any.
  ...["2001::/32", "2002::/16"],
]);
const GLOBAL_IPV6 = subnets(["2000::/3", "64:ff9b::/96"]);

function isElsewhere(address: string, own: string[]): boolean {
  return (isIP(address) === 4 || holds(GLOBAL_IPV6, address)) && !holds(NO_SOURCE, address) && !own.includes(address);
}

/**
 * The addresses that a connection may use, or null if it is refused. There are none when the name is unknown here.
 * A name that is not listed is not looked up, since a look-up can carry data out too.
 */
export async function admit(
  list: AllowList,
  target: Target,
  lookup: Lookup,
  viaProxy = false,
): Promise<LookupAddress[] | null> {
  const isTrusted = list.trusted.some((pattern) => matches(pattern, target));
  if (!isTrusted && !list.named.some((pattern) => matches(pattern, target))) return null;
  // Behind a proxy there may be no resolver, and each look-up would wait for one.
  if (isTrusted && viaProxy) return [];
  const family = isIP(target.host);
  const found = family ? [{ address: target.host, family }] : await lookup(target.host).catch(() => []);
  return isTrusted || found.every(({ address }) => isElsewhere(address, list.own)) ? found : null;
}
