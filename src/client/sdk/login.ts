import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { CairnError } from "../../model/errors.ts";
import { readJson, readText, replaceFile } from "../../system/files.ts";
import { userFolder } from "../user-folders.ts";

/** Tokens are kept by server, so that none is ever sent to another. */
interface Logins {
  current: string;
  tokens: Record<string, string>;
}

function loginFile(): string {
  return join(userFolder("config"), "login.json");
}

export function savedLogins(): Logins | undefined {
  return readJson(loginFile());
}

export function saveLogin(url: string, token: string): void {
  const logins: Logins = { current: url, tokens: { ...savedLogins()?.tokens, [url]: token } };
  mkdirSync(dirname(loginFile()), { recursive: true, mode: 0o700 });
  replaceFile(loginFile(), `${JSON.stringify(logins, null, 2)}\n`, { mode: 0o600, sync: true });
}

export function tokenFromEnvironment(): string | undefined {
  const { CAIRN_TOKEN, CAIRN_TOKEN_FILE } = process.env;
  return CAIRN_TOKEN || (CAIRN_TOKEN_FILE ? readTokenFile(CAIRN_TOKEN_FILE) : undefined);
}

export function readTokenFile(path: string): string {
  const token = readText(path);
  if (token !== undefined) return token;
  throw new CairnError("unauthorized", "The token file does not exist.", { hint: "Check its path." });
}
