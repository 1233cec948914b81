import { CairnError } from "../../../model/errors.ts";

/** Drops a password in the address, which would otherwise reach errors and Git's configuration. */
export function serverUrl(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:")
    return url.origin + url.pathname.replace(/\/+$/, "");
  throw new CairnError("invalid", "The server's address is no http or https URL.", {
    hint: "Give one such as http://127.0.0.1:7420.",
  });
}
