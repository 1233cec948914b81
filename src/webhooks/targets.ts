import { lookup } from "node:dns/promises";
import type { RequestOptions } from "node:http";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { CairnError } from "../model/errors.ts";

/** An address, or a range such as `10.1.0.0/16`. */
export function isNetwork(text: string): boolean {
  return isIP(text.split("/")[0] ?? "") !== 0 && ipaddr.isValidCIDR(asRange(text));
}

/** Only the public Internet, and the networks that the operator allows. */
export function mayReach(address: string, allowed: string[]): boolean {
  // This turns ::ffff:10.0.0.1 into the IPv4 address that it connects to.
  const ip = ipaddr.process(address);
  const isIn = (network: string) => {
    const [base, bits] = ipaddr.parseCIDR(asRange(network));
    return base.kind() === ip.kind() && ip.match(base, bits);
  };
  return allowed.some(isIn) || (ip.range() === "unicast" && (ip.kind() === "ipv4" || isIn("2000::/3")));
}

/** The addresses of a URL's host that may be called. */
export async function addressesOf({ hostname }: URL, allowed: string[]) {
  const found = await lookup(hostname.replace(/^\[|\]$/g, ""), { all: true });
  const reachable = found.filter(({ address }) => mayReach(address, allowed));
  if (reachable.length > 0) return reachable;
  throw new CairnError("forbidden", `${hostname} is a private, loopback or link-local address.`, {
    hint: "Use a public one, or have the operator run `cairn serve --webhook-allow NETWORK`.",
  });
}

/** Options for `http.request` that connect to those addresses only, whatever a second look-up would give. */
export async function connectionTo(url: URL, allowed: string[]): Promise<RequestOptions> {
  const addresses = await addressesOf(url, allowed);
  const options: RequestOptions & { autoSelectFamily: true } = {
    agent: false,
    autoSelectFamily: true,
    lookup: (_host, _options, done) => setImmediate(done, null, addresses),
  };
  return options;
}

function asRange(network: string): string {
  return network.includes("/") ? network : `${network}/${network.includes(":") ? 128 : 32}`;
}
