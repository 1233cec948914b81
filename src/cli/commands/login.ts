import { connect } from "../../client/sdk/connect.ts";
import { readTokenFile, savedLogins, saveLogin, tokenFromEnvironment } from "../../client/sdk/login.ts";
import type { Command } from "../command.ts";

export const login: Command = {
  name: "login",
  summary: "Save a server's address and your token",
  operands: "[URL]",
  options: { "token-file": { value: "FILE", help: "Read the token from this file" } },
  examples: [
    "cairn login https://cairn.example.com --token-file token.txt",
    "pbpaste | cairn login https://cairn.example.com",
  ],
  details:
    "The token comes from --token-file, CAIRN_TOKEN, CAIRN_TOKEN_FILE or standard input: never from an argument, which other users can see.",
  async run(invocation) {
    const file = invocation.text("token-file");
    const token = file === undefined ? (tokenFromEnvironment() ?? (await readInput())) : readTokenFile(file);
    if (!token.trim())
      throw invocation.misuse("Give the token with --token-file, CAIRN_TOKEN or on standard input.");
    const cairn = connect({ url: invocation.operands[0], token });
    const { actor } = await cairn.me();
    const { url } = cairn.connection;
    saveLogin(url, token.trim());
    return { data: { url, actor }, lines: [`Signed in to ${url} as ${actor.name}.`] };
  },
};

export const credential: Command = {
  name: "credential",
  summary: "Sign stock Git in, as its credential helper",
  operands: "OPERATION",
  examples: [
    "git config --global credential.https://cairn.example.com.helper '!cairn credential'",
    "git config --global credential.https://cairn.example.com.useHttpPath true",
  ],
  details:
    "Git gets a new short-lived credential for one project each time, and never the token. A checkout is set up this way already.",
  async run(invocation) {
    const asked = new Map(
      (await readInput()).split("\n").map((line) => line.split(/=(.*)/s, 2) as [string, string]),
    );
    const [, prefix = "", name] = /^(.*?)\/?git\/([^/]+?)\.git(\/|$)/.exec(asked.get("path") ?? "") ?? [];
    const url = `${asked.get("protocol")}://${asked.get("host")}${prefix && `/${prefix}`}`;
    if (invocation.operands[0] !== "get" || !name) return undefined;
    // Git may ask on behalf of any host, and a token must go only to its own.
    const usual = invocation.cairnForProject();
    const token = savedLogins()?.tokens[url];
    if (usual.connection.url !== url && !token) return undefined;
    const cairn = usual.connection.url === url ? usual : connect({ url, token });
    const { credential } = await cairn.project(name).credential();
    return { data: { credential }, lines: ["username=cairn", `password=${credential}`] };
  },
};

/** Nothing prompts, so a terminal counts as no input. */
async function readInput(): Promise<string> {
  const { text } = await import("node:stream/consumers");
  return process.stdin.isTTY ? "" : text(process.stdin);
}
