import { realpathSync } from "node:fs";
import { shellQuoted } from "../system/shell.ts";

/** The words that run this very program, whatever is on the PATH. */
export function self(): string[] {
  return [process.execPath, realpathSync(process.argv[1] as string)];
}

export function credentialHelper(): string {
  return `!${self().map(shellQuoted).join(" ")} credential`;
}
