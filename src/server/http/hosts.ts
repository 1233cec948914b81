import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { CairnError } from "../../model/errors.ts";

export interface Address {
  host: string;
  publicUrl?: string;
  nodeUrl?: string;
}

/**
 * Returns a check that gives a request's origin, or refuses it. Against DNS rebinding, the Host must be an
 * IP address or one of this server's names. Against cross-site requests, any Origin must be this server.
 */
export function hostCheck({ host, publicUrl, nodeUrl }: Address): (request: IncomingMessage) => string {
  const published = publicUrl === undefined ? undefined : new URL(publicUrl);
  const names = new Set([
    "localhost",
    host.toLowerCase(),
    hostname().toLowerCase(),
    published?.hostname,
    nodeUrl && new URL(nodeUrl).hostname,
  ]);
  return ({ headers }) => {
    const [, bracketed, plain] =
      /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?$/i.exec(headers.host ?? "") ?? [];
    const name = (bracketed ?? plain ?? "").toLowerCase();
    if (!names.has(name) && !isIP(name)) {
      throw new CairnError("forbidden", "This server does not answer to that host name.", {
        hint: "Start it with `cairn serve --public-url URL` to serve that name.",
      });
    }
    const origin = published?.origin ?? `http://${headers.host}`;
    if ([undefined, origin, `http://${headers.host}`].includes(headers.origin)) return origin;
    throw new CairnError("forbidden", "Pages of other sites may not call this server.", {
      hint: "Call it from a program instead.",
    });
  };
}
