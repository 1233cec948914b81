// Makes the SDK's two derived files from the table of endpoints: what it reads at run time, and its list of methods.

import { readFileSync } from "node:fs";
import { PROJECT } from "../src/api/endpoint.ts";
import { ENDPOINTS } from "../src/api/index.ts";
import { Done } from "../src/model/schemas/fields.ts";

/** The SDK's objects, and the file of each one's hand-written methods. */
const CLASSES = {
  cairn: "cairn",
  project: "project-client",
  "project.comments": "comments",
  "project.labels": "comments",
  "project.webhooks": "webhooks",
  "project.wiki": "wiki",
  "cairn.account": "account",
};

const inputOf = ({ body, query }) => (body ? "body" : query && "query");

/** The table without its schemas and prose, so that no client loads zod. */
export function endpointSummaries() {
  const lines = Object.entries(ENDPOINTS).map(([name, endpoint]) => {
    const { method, path, repeat, sdk, reply } = endpoint;
    const retry = endpoint.retry ?? (method === "POST" && repeat !== "safe" ? "with-key" : undefined);
    const summary = {
      method,
      path: path.replace(PROJECT, "~"),
      retry,
      sdk,
      input: inputOf(endpoint),
      returnsNothing: reply === Done || undefined,
    };
    return `  "${name}": ${JSON.stringify(summary)}`;
  });
  return `{\n${lines.join(",\n")}\n}\n`;
}

/** The call of an endpoint's derived method, such as `project.blame(path, query)`. */
export function derivedCall(endpoint) {
  const params = endpoint.path.replace("{project}", "").match(/(?<=\{)\w+/g) ?? [];
  return `${endpoint.sdk}(${[...params, inputOf(endpoint)].filter(Boolean).join(", ")})`;
}

/** Each method of a class's source, with the first line of its doc comment. */
function handWritten(owner, file) {
  const source = readFileSync(new URL(`../src/client/sdk/${file}.ts`, import.meta.url), "utf8");
  const methods = source.split("\n  /**").flatMap((part) => {
    const [, name, parameters] = /\*\/\n {2}(?:async )?(\w+)\((.*|(?:\n {4}.*)+\n {2})\): /.exec(part) ?? [];
    return name ? [{ name, parameters, summary: /\w.*/.exec(part)[0].replace(" */", "") }] : [];
  });
  return methods.map(({ name, parameters, summary }) => {
    const untyped = parameters
      .replace(/\s+/g, " ")
      .trim()
      .replace(/,$/, "")
      .replace(/: (\{.*?\}|[^,=]+)/g, "")
      .replace(/ ?= (""|\{\}|false)/g, "");
    return { call: `${owner}.${name}(${untyped})`, summary };
  });
}

/** The methods of each of the SDK's objects, by name. */
export function sdkMethods() {
  return Object.entries(CLASSES).map(([owner, file]) => {
    const derived = Object.values(ENDPOINTS)
      .filter(({ sdk }) => sdk?.replace(/\.\w+$/, "") === owner)
      .map((endpoint) => ({ call: derivedCall(endpoint), summary: endpoint.summary, isDerived: true }));
    const methods = [...derived, ...handWritten(owner, file)];
    return { owner, methods: methods.sort((a, b) => (a.call < b.call ? -1 : 1)) };
  });
}
