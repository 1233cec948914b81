import { CairnError } from "../../model/errors.ts";

export interface ForwardProxy {
  /** Without the name and password, so it may be shown. */
  url: URL;
  /** Its address and the variable that names it, for messages. */
  label: string;
  /** A secret: they hold its password. */
  headers: Record<string, string>;
}

/** A proxy would take these for itself. */
const THIS_MACHINE = "localhost,127.0.0.1,::1,0.0.0.0";

/** The proxy that the environment names for this address. */
export function proxyFor(address: string, env = process.env): ForwardProxy | undefined {
  const names = address.startsWith("https:") ? ["https_proxy", "HTTPS_PROXY"] : ["http_proxy", "HTTP_PROXY"];
  // These often name a SOCKS proxy, for the programs that can use one.
  const general = ["all_proxy", "ALL_PROXY"].filter((name) => !/^socks/i.test(env[name] ?? ""));
  const variable = [...names, ...general].find((name) => env[name]);
  if (!variable) return undefined;
  const target = new URL(address);
  const exceptions = `${THIS_MACHINE},${env.no_proxy || env.NO_PROXY || ""}`.toLowerCase().split(/[\s,]+/);
  if (exceptions.some((entry) => covers(entry, target))) return undefined;
  return readProxy(variable, env[variable]?.trim() ?? "");
}

/**
 * As curl, and so Git, reads an entry of NO_PROXY, and also with a port or `*.`. proxy-from-env knows no ranges, and
 * takes `example.com` without its subdomains, so it would send to a proxy what Git keeps from it.
 */
function covers(entry: string, target: URL): boolean {
  const { isIP, BlockList } = process.getBuiltinModule("node:net");
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(target)) return false;
  const pattern = bracketed ?? plain ?? entry;
  if (pattern === "*") return true;
  const host = hostOf(target).replace(/\.$/, "");
  const version = isIP(host);
  if (!version) return `.${host}`.endsWith(`.${pattern.replace(/^\*?\.|\.$/g, "")}`);
  const width = version === 4 ? 32 : 128;
  const [, network = "", bits = width] = /^([^/]+)(?:\/(\d+))?$/.exec(pattern) ?? [];
  if (isIP(network) !== version || Number(bits) > width) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(network, Number(bits), family);
  return range.check(host, family);
}

function readProxy(variable: string, value: string): ForwardProxy {
  // A URL would take the backslash of a Windows login for a slash.
  const address = (value.includes("://") ? value : `http://${value}`).replaceAll("\\", "%5C");
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // With a bare / ? or # in the password, a part of it could be taken for the host. The value is never shown.
  if (!url || !/^https?:$/.test(url.protocol) || (url.pathname + url.search + url.hash).includes("@"))
    throw new CairnError("failed", `${variable} is not the address of an HTTP or HTTPS proxy.`, {
      hint: "Give one such as http://NAME:PASSWORD@proxy.example.com:3128, with the password percent-encoded.",
    });
  const { unescape: decode } = process.getBuiltinModule("node:querystring");
  const login = Buffer.from(decode(`${url.username}:${url.password}`)).toString("base64");
  return {
    url: new URL(url.origin),
    label: `the proxy ${url.origin} (${variable})`,
    headers: url.username || url.password ? { "proxy-authorization": `Basic ${login}` } : {},
  };
}

/** Without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

export function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === "https:" ? 443 : 80);
}
