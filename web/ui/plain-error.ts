import { CairnError } from "../../src/client/browser.ts";
import type { ErrorCode, Violation } from "../../src/model/errors.ts";
import { isConnectionError } from "../connection.ts";
import { BY_CODE, BY_RULE, FOR_PROGRAMS, REWORDED, type Words } from "./error-words.ts";

/** An error's cause and next step, in words for someone who uses no terminal. */
export function plainError(error: unknown): Words {
  if (isConnectionError(error)) {
    return {
      message: "The server cannot be reached, so this may not have gone through.",
      hint: "What you typed is still here. Try again when the connection is back.",
    };
  }
  // These are faults of the app itself, and speak of its code.
  if ([TypeError, ReferenceError, SyntaxError].some((kind) => error instanceof kind)) return BY_CODE.failed;
  const { code, message, hint, violations = [] } = CairnError.from(error);
  const [first] = violations;
  if (first)
    return { message: describeViolation(first), hint: plainHint(BY_RULE[first.rule]?.hint ?? hint, code) };
  for (const [pattern, words] of REWORDED) {
    const [found] = pattern.exec(message) ?? [];
    if (found) return { message: found.replace(pattern, words.message), hint: words.hint };
  }
  const cause = plainSentences(message);
  // A next step makes no sense without its cause.
  if (!cause) return BY_CODE[code];
  return { message: cause, hint: error instanceof CairnError ? plainHint(hint, code) : "" };
}

/** Why the project's rules refuse a file, as a clause to follow its name. */
export function plainReason({ rule, detail }: Violation): string {
  // A page's faults come as "line 3, link: …".
  const clause = detail.replace(/^(line \d+), [\w-]+:/, "$1:");
  return (
    BY_RULE[rule]?.reason ?? (FOR_PROGRAMS.test(clause) ? "the project's rules do not allow it" : clause)
  );
}

export function describeViolation(violation: Violation): string {
  return `${violation.path || "This"} cannot be saved: ${plainReason(violation)}.`;
}

function plainHint(hint: string, code: ErrorCode): string {
  return plainSentences(hint) || BY_CODE[code].hint;
}

/** "Try again, or run `cairn web`." keeps its first half. */
function plainSentences(text: string): string {
  const sentences = text.replace(/,? (or|and) [^,.`]*`[^`]*`[^,.`]*\./g, ".").split(/(?<=\.) (?=[A-Z`])/);
  // Quoted names are the person's own words, whatever they hold.
  return sentences.filter((sentence) => !FOR_PROGRAMS.test(sentence.replace(/"[^"]*"/g, ""))).join(" ");
}
