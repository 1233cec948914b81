import { bun } from "../system/bun-api.ts";

/** Every command uses these. */
const EAGER = ["node:fs", "node:path"];

const CryptoHasher = bun?.CryptoHasher;

/** This `createHash` has `update` and `digest`, but is no stream. */
const FROM_BUN: Record<string, object> | undefined = CryptoHasher && {
  "node:crypto": {
    hash: (algorithm: string, bytes: string | Buffer, encoding = "hex") =>
      CryptoHasher.hash(algorithm, bytes, encoding === "buffer" ? undefined : encoding),
    createHash: (algorithm: string) => new CryptoHasher(algorithm),
    randomUUID: () => crypto.randomUUID(),
  },
};

/**
 * What the program gets for `require(id)`. Each of Node's modules takes up to 4 ms to load, and a command imports many
 * that it does not use. So a module is loaded only when a member is read, and not for one that Bun has built in.
 */
export function builtin(id: string): unknown {
  const load = () => process.getBuiltinModule(id) as Record<PropertyKey, unknown>;
  if (EAGER.includes(id)) return load();
  return Object.setPrototypeOf({ ...FROM_BUN?.[id] }, new Proxy({}, { get: (_, name) => load()[name] }));
}
