import type { InnerFile, ReadContext, Reading } from "../reading.ts";
import { joinLines, labelled } from "../text.ts";

const SIGNATURE = /^application\/(?:x-)?(?:pkcs7|pgp)-signature$/;

export interface Attached extends InnerFile {
  type?: string;
  /** It is part of the body. */
  isPicture?: boolean;
}

/** A mail, in whichever format it was stored. */
export interface Message {
  /** By label. `From`, `Date` and `Subject` also describe the document. */
  headers: Record<string, string | undefined>;
  author?: string;
  /** The text of the formatted version of its body. */
  formatted?: string;
  plain?: string;
  attachments: Attached[];
}

export function readMessage(
  { headers, author, formatted, plain = "", attachments }: Message,
  context: ReadContext,
): Reading {
  const lines = joinLines(Object.entries(headers).map(([label, value]) => labelled(label, value)));
  const body = formatted ? joinLines([formatted, ...onlyIn(plain, formatted)]) : plain.trimEnd();
  const files = attachments.map((file) =>
    SIGNATURE.test(file.type ?? "")
      ? labelled("Attachment", file.name)
      : file.isPicture
        ? context.picture(file)
        : context.embed(file),
  );
  return {
    parts: [[lines, body, ...files].filter(Boolean).join("\n\n")],
    metadata: { title: headers.Subject, author, created: headers.Date },
  };
}

export function mailbox(name = "", address = ""): string {
  return address && name !== address ? `${name} <${address}>`.trim() : name;
}

/** The formatted version keeps table rows together. The plain one adds the lines that only it has. */
function onlyIn(plain: string, formatted: string): string[] {
  const wordsIn = (text: string) =>
    text
      .normalize("NFKC")
      .replace(/(?:https?|mailto|cid):\S+/g, "")
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  // The plain version runs struck and raised text into its neighbours.
  const known = new Set([
    ...wordsIn(formatted),
    ...wordsIn(formatted.replace(/~~|[_^]\(?|\[hidden: |\]/g, "")),
  ]);
  return plain.split(/\r?\n/).filter((line) => wordsIn(line).some((word) => !known.has(word)));
}
