import { z } from "zod";
import { userFolder } from "../client/user-folders.ts";
import { DEFAULT_OCR_LANGUAGES, modelFile } from "../documents/parse/ocr/languages.ts";
import { CairnError } from "../model/errors.ts";
import { Count } from "../model/schemas/fields.ts";
import { isNetwork } from "../webhooks/targets.ts";

/** The curator spends a model's tokens for whoever links a source, so it has to be asked for. */
const DEFAULT_ROLES = ["control", "proxy", "git", "worker"] as const;
const SERVER_ROLES = [...DEFAULT_ROLES, "curator"] as const;
export type ServerRole = (typeof SERVER_ROLES)[number];

export const FIRST_CELL = "main";

const within = (least: number, most: number) => Count.pipe(z.number().min(least).max(most));
const Address = z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin);
const List = z.string().transform((list) => list.split(/[\s,]+/));
const Folder = z.string().min(1);

/** A path, or a URL of one of these kinds. */
const location = (kinds: string) =>
  Folder.refine(
    (text) => !text.includes("://") || (URL.canParse(text) && new RegExp(`^(${kinds})://`).test(text)),
    {
      error: `must be a path, or a URL that starts with ${kinds.replaceAll("|", ":// or ")}://`,
    },
  );

/** Each key is a flag in kebab case, and a variable: `publicUrl` is `--public-url` and `CAIRN_PUBLIC_URL`. */
const Config = z.object({
  data: Folder.default(() => userFolder("data")),
  host: z.string().min(1).default("127.0.0.1"),
  port: within(0, 65_535).default(7420),
  publicUrl: Address.optional(),
  role: List.pipe(z.array(z.enum(SERVER_ROLES))).default([...DEFAULT_ROLES]),
  db: location("postgres|postgresql").optional(),
  ledger: location("postgres|postgresql|dynamodb").optional(),
  repos: Folder.optional(),
  objects: location("s3").optional(),
  cell: z
    .string()
    .regex(/^[a-z][a-z0-9_]{0,31}$/, "must be up to 32 lower-case letters, digits or underscores")
    .default(FIRST_CELL),
  cellCapacity: within(0, 1e9).default(100_000),
  nodeUrl: Address.optional(),
  rateLimit: within(1, 1e9).default(5000),
  credentialSeconds: within(1, 12 * 3600).default(900),
  webhookAllow: List.pipe(
    z.array(z.string().refine(isNetwork, "must be an IP address, or a range such as 10.1.0.0/16")),
  ).default([]),
  ocrLanguages: List.pipe(
    z.array(
      z.string().refine(modelFile, {
        error: ({ input }) => `names ${input}: install the package @tesseract.js-data/${input} beside Cairn`,
      }),
    ),
  ).default(DEFAULT_OCR_LANGUAGES),
  oidcIssuer: z.url({ protocol: /^https?$/ }).optional(),
  oidcClient: z.string().default("cairn"),
  oidcSecret: z.string().optional(),
  oidcAuth: z.enum(["client_secret_basic", "client_secret_post"]).optional(),
  oidcAdmit: z.enum(["invited", "all"]).default("invited"),
  graceSeconds: within(1, 1e9).default(24 * 3600),
  sweepSeconds: within(1, 24 * 3600).default(600),
  scrubSeconds: within(1, 1e9).default(7 * 24 * 3600),
  scrubRate: within(0, 1e6).default(8),
  curateSeconds: within(1, 3600).default(30),
  logLevel: z.enum(["error", "warn", "info", "debug"]).default("info"),
});
export type Config = z.infer<typeof Config>;

const kebab = (key: string) => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const variable = (key: string) => `CAIRN_${kebab(key).replaceAll("-", "_").toUpperCase()}`;

/** A flag wins over its variable. No value is repeated in an error, since a URL may hold a password. */
export function readConfig(flag: (name: string) => string | undefined, environment = process.env): Config {
  const given = Object.keys(Config.shape).map((key) => [
    key,
    flag(kebab(key)) ?? (environment[variable(key)] || undefined),
  ]);
  const result = Config.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  const causes = result.error.issues.map(
    ({ path: [key], message }) => `--${kebab(String(key))} (${variable(String(key))}): ${message}`,
  );
  throw new CairnError("invalid", `${causes.join("; ")}.`, { hint: "Run `cairn help serve`." });
}
