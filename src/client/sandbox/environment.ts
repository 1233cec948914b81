import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { secretInText } from "../../model/secrets.ts";
import { replaceFile } from "../../system/files.ts";
import { shellQuoted } from "../../system/shell.ts";
import type { TokenProxy } from "./proxy.ts";
import { usersEnvironment } from "./users-environment.ts";

/** Cairn's own settings, and whatever would point Git at another repository. */
const WITHHELD = /^CAIRN_(?!RETRY_SECONDS$)|^GIT_(DIR|WORK_TREE|INDEX_FILE)$/;

/** The caller's environment without any token, in which `cairn` and Git reach `server` through the proxy. */
export function environmentFor(server: string, proxy: TokenProxy): NodeJS.ProcessEnv {
  const inherited = Object.entries(usersEnvironment()).filter(
    ([name, value = ""]) => !WITHHELD.test(name) && secretInText(Buffer.from(value)) !== "a Cairn token",
  );
  const helper = `credential.${proxy.url}.helper`;
  const gitSettings = [
    [`url.${proxy.url}/.insteadOf`, `${server}/`],
    [`http.${proxy.url}.proxy`, ""],
    [helper, ""],
    [helper, '!f() { echo username=cairn; echo "password=$CAIRN_TOKEN"; }; f'],
  ];
  const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
  return Object.fromEntries([
    ...inherited,
    ...gitSettings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]),
    ["GIT_CONFIG_COUNT", String(first + gitSettings.length)],
    ...bypassing(new URL(proxy.url).hostname),
    ["CAIRN_URL", proxy.url],
    ["CAIRN_TOKEN", proxy.secret],
  ]);
}

/** Programs such as curl would otherwise send a request for `host`, with its secret, to the user's forward proxy. */
function bypassing(host: string): string[][] {
  const { http_proxy, HTTP_PROXY, all_proxy, ALL_PROXY, no_proxy, NO_PROXY } = process.env;
  const listed = no_proxy || NO_PROXY;
  if (!(http_proxy || HTTP_PROXY || all_proxy || ALL_PROXY) || listed === "*") return [];
  return ["no_proxy", "NO_PROXY"].map((name) => [name, listed ? `${listed},${host}` : host]);
}

/** Writes a script that runs `program` with these variables set. */
export function writeLauncher(file: string, program: string[], variables: Record<string, string> = {}): void {
  const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${shellQuoted(value)}\n`);
  const script = `#!/bin/sh\n${exports.join("")}exec ${program.map(shellQuoted).join(" ")} "$@"\n`;
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, script, { mode: 0o700 });
}
