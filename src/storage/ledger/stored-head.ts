// A head, or part of one, as JSON. In storage, `maintenance` is called "upkeep".
import type { Head } from "./ledger.ts";

export function formatHead({ maintenance, ...rest }: Partial<Head>): string {
  return JSON.stringify({ ...rest, upkeep: maintenance });
}

export function parseHead(json: string): Partial<Head> {
  const { upkeep, ...rest } = JSON.parse(json);
  return upkeep ? { ...rest, maintenance: upkeep } : rest;
}
