// Makes the CLI, HTTP and SDK references from the code. `npm run docs` writes them; a test keeps them current.
import { writeFileSync } from "node:fs";
import { COMMAND_GROUPS } from "../src/cli/commands/index.ts";
import { optionRows, usage } from "../src/cli/help.ts";
import { ERROR_CODES } from "../src/model/errors.ts";
import { httpReference } from "./http-reference.ts";
import { anchorOf, code, MADE, MEANINGS, page, table } from "./reference-page.ts";
import { endpointSummaries, sdkMethods } from "./sdk-reference.ts";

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
