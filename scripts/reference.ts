// Makes the CLI, HTTP and SDK references from the code. `npm run docs` writes them; a test keeps them current.
import { writeFileSync } from "node:fs";
import { ENDPOINTS } from "../src/api/index.ts";
import { jsonSchema, querySchema } from "../src/api/openapi.ts";
import { COMMAND_GROUPS } from "../src/cli/commands/index.ts";
import { optionRows, usage } from "../src/cli/help.ts";
import { ERROR_CODES, type ErrorCode } from "../src/model/errors.ts";
import { derivedCall, endpointSummaries, sdkMethods } from "./sdk-reference.ts";

const MADE = "<!-- Made from the code by `npm run docs`. -->";
const MEANINGS: Record<ErrorCode, string> = {
  failed: "Any other failure",
  damaged: "A stored file is damaged or missing",
  "not-found": "There is no such file, change, project or other thing",
  exists: "The name or the place is taken",
  diverged: "The server no longer has a change that you hold, as after a restore from a backup",
  invalid: "The arguments or the request are wrong",
  conflict: "Someone else changed the same place. Nothing was saved",
  "stale-base": "What you worked from has changed, and no merge was tried. Read it again",
  unauthorized: "The token is missing, unknown, expired or revoked",
  forbidden: "The token may not do that",
  contract: "The project's rules refuse the change",
  unavailable: "The server is away or busy. Try again later",
  proposed: "The work is saved as a proposal, and has not landed",
};
const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
const table = (head, rows) =>
  rows.length === 0 ? [] : [[head, head.map(() => "---"), ...rows].map(row).join("\n")];
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
const page = (blocks) => `${blocks.flat(Number.POSITIVE_INFINITY).filter(Boolean).join("\n\n")}\n`;

function cliReference() {
  const exits = Object.entries(ERROR_CODES).map(([name, { exit }]) => [exit, code(name), MEANINGS[name]]);
  const describe = (command) => [
    `### ${command.name}`,
    `${command.summary}. ${command.details ?? ""}`.trim(),
    ["```sh", ...command.examples, "```"].join("\n"),
    `Usage: ${code(usage(command))}`,
    table(
      ["Option", "Meaning"],
      optionRows(command.options ?? {}).map(([flag, help]) => [code(flag), help]),
    ),
  ];
  return page([
    "# Commands",
    MADE,
    "Every command takes `--json`, and then prints one object, also for an error. Nothing prompts. Paths are literal, and relative to the current folder. `SEQ` is a change's number, [a label or a date](history.md#labels-and-dates).",
    table(
      ["Variable", "Meaning"],
      [
        ["`CAIRN_URL`", "The server. Otherwise the checkout's, or the saved login's"],
        [
          "`CAIRN_TOKEN`, `CAIRN_TOKEN_FILE`",
          "The token. Otherwise the one saved for that server in `~/.config/cairn/login.json`",
        ],
        ["`CAIRN_RETRY_SECONDS`", "How long to keep trying a server that is down or busy (default 5)"],
      ],
    ),
    table(["Exit", "`code`", "Meaning"], [[0, "", "Done, or nothing to do"], ...exits]),
    Object.entries(COMMAND_GROUPS).map(([title, commands]) => [`## ${title}`, commands.map(describe)]),
  ]);
}

function typeOf(schema) {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum || "const" in schema) return (schema.enum ?? [schema.const]).map(code).join(" or ");
  return schema.type === "array" ? `list of ${typeOf(schema.items)}` : [schema.type].flat().join(" or ");
}

function fields(schema, prefix = "") {
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const marked = `${prefix}${name}${schema.required?.includes(name) ? "" : "?"}`;
    const inner = field.items
      ? fields(field.items, `${prefix}${name}[].`)
      : fields(field, `${prefix}${name}.`);
    return [[code(marked), typeOf(field), field.description ?? ""], ...inner];
  });
}

function httpReference() {
  const shown = new Map();
  const describe = (route) => {
    const name = `${route.method} ${route.path}`;
    const part = (title, schema, convert = jsonSchema) => {
      const rows = schema ? fields(convert(schema)) : [];
      if (rows.length > 2 && shown.has(schema)) return `${title}: as for ${code(shown.get(schema))}.`;
      shown.set(schema, name);
      return table([title, "Type", "Meaning"], rows);
    };
    const needs = { nothing: "no token", token: "any token" }[route.needs] ?? `the role ${route.needs}`;
    return [
      `## ${route.summary}`,
      `${code(name)} needs ${needs}. ${route.description ?? ""}`.trim(),
      route.sdk && `In the SDK: ${code(derivedCall(route))}.`,
      part("Query", route.query, querySchema),
      part("Body", route.body),
      typeof route.reply === "string" ? `The reply is ${code(route.reply)}.` : part("Reply", route.reply),
    ];
  };
  return page([
    "# HTTP API",
    MADE,
    "Send `Authorization: Bearer TOKEN`. The same routes are at `/api/v1/openapi.json`. A field that ends in `?` may be absent.",
    "A query parameter that a route does not list, or that is given twice, is a 400. Every `GET` also answers `HEAD`.",
    "To retry safely, send an `Idempotency-Key` header of up to 255 characters: a repeat of a request that succeeded gets the first answer, for at least 24 hours. That holds for every route that creates or changes something, but for `/mcp` and signing in. If the server died during the first try, a repeat may get a 409 with the code `failed`, which says that the outcome is unknown; a change, undo, restore or compaction, and a new project, fork, token or webhook, always gets an answer.",
    "An error is an RFC 9457 object with a `code`, its cause in `detail` and the next step in `hint`. Another's project answers 404 with `forbidden`, as does a missing one to all but an admin.",
    table(
      ["`code`", "Status", "Meaning"],
      Object.entries(ERROR_CODES).map(([name, { status }]) => [code(name), status, MEANINGS[name]]),
    ),
    Object.values(ENDPOINTS).map(describe),
  ]);
}

function sdkReference() {
  const describe = ({ call, summary, isDerived }) => [
    code(call),
    isDerived ? `[${summary}](http.md#${anchorOf(summary)})` : summary,
  ];
  return page([
    "# SDK methods",
    MADE,
    "[The SDK](sdk.md) shows how to use them. A method with a link sends that HTTP request and returns its reply. The link gives the fields of its `body` or `query`, and a last argument `{ id, signal }` may give an idempotency key and an abort signal.",
    sdkMethods().map(({ owner, methods }) => [
      `## ${owner}`,
      table(["Method", "Does"], methods.map(describe)),
    ]),
  ]);
}

export const references = {
  "docs/cli.md": cliReference(),
  "docs/http.md": httpReference(),
  "docs/sdk-methods.md": sdkReference(),
  "src/client/sdk/endpoints.json": endpointSummaries(),
};

if (process.argv.includes("--write")) {
  for (const [file, text] of Object.entries(references)) writeFileSync(file, text);
}
