import { CairnError } from "../../src/client/browser.ts";
import { isConnectionError } from "../connection.ts";

/** A sentence that names a command, an option, a route, a header or a pattern is for other doors. */
const FOR_PROGRAMS = /`|(^|\s)--\w|\/api\/|\bHTTP \d|\bX-\w+-|Idempotency|must match pattern/;

const IN_GENERAL: Partial<Record<CairnError["code"], string>> = {
  invalid: "That cannot be taken as it is.",
  "not-found": "That is not there.",
  forbidden: "You may not do that.",
  unauthorized: "You are no longer signed in.",
  unavailable: "The server is busy.",
};

/** An error's cause and next step, in words for someone who uses no terminal. */
export function plainError(error: unknown): { message: string; hint: string } {
  if (isConnectionError(error)) {
    return {
      message: "The server cannot be reached, so this may not have gone through.",
      hint: "What you typed is still here. Try again when the connection is back.",
    };
  }
  const { code, message, hint } = CairnError.from(error);
  return {
    message: plainSentences(message) || (IN_GENERAL[code] ?? "That did not work."),
    hint: error instanceof CairnError ? plainSentences(hint) : "",
  };
}

function plainSentences(text: string): string {
  const kept = text.split(/(?<=\.) (?=[A-Z])/).filter((sentence) => !FOR_PROGRAMS.test(sentence));
  return kept.join(" ");
}
