import { isUtf8 } from "node:buffer";
import { endsLinesWithCr, isBinary } from "../../model/content.ts";
import { CairnError } from "../../model/errors.ts";
import { describeNearest, lineAt } from "./nearest.ts";

export interface Replacement {
  old: string;
  new: string;
  all?: boolean;
}

const MAX_RESULT_CHARS = 32 * 1024 ** 2;
const MAX_EDITED_BYTES = 16 * 1024 ** 2;
export const NOT_UTF8 = "is not UTF-8 text, so an edit would damage it";

/** All of a file, with its byte order mark. `read` is called only if it is small enough to edit. */
export async function textToEdit(path: string, size: number, read: () => Promise<Buffer>): Promise<string> {
  const bytes = size > MAX_EDITED_BYTES ? undefined : await read();
  if (bytes && isUtf8(bytes) && !isBinary(bytes)) return bytes.toString();
  throw cannotEdit(path, bytes ? NOT_UTF8 : "is over 16 MiB");
}

export function cannotEdit(path: string, cause: string): CairnError {
  return new CairnError("invalid", `${JSON.stringify(path)} ${cause}.`, {
    hint: "Write another file, or change this one in a checkout.",
  });
}

/** Models write LF whatever they read, so their text is given the line endings that all of the file has. */
export function withEndingsOf(file: string, text: string): string {
  const isCrlf = file.includes("\r\n") && !/(?<!\r)\n/.test(file);
  if (isCrlf) return text.replace(/\r?\n/g, "\r\n");
  return endsLinesWithCr(file) && !file.includes("\n") ? text.replace(/\r?\n/g, "\r") : text;
}

/** A file's whole new text. It keeps its byte order mark and line endings, or every line would count as changed. */
export function inPlaceOf(file: string, text: string): string {
  const mark = file.startsWith("\ufeff") && !text.startsWith("\ufeff") ? "\ufeff" : "";
  return mark + withEndingsOf(file, text);
}

/** The old and new text with the file's line endings. Throws unless the old one stands in it as often as it may. */
export function checkedReplacement(text: string, replacement: Replacement): { old: string; fresh: string } {
  const [old, fresh] = [withEndingsOf(text, replacement.old), withEndingsOf(text, replacement.new)];
  const first = text.indexOf(old);
  if (first < 0) {
    const nearest = describeNearest(text, old);
    throw new CairnError(
      "not-found",
      `\`old\` is not in the file as you read it.${nearest ? ` ${nearest}` : ""}`,
      {
        hint: nearest
          ? "If that is the place, copy its characters exactly into `old`. If not, read the file again."
          : "Read it again, and copy the text exactly, with its spaces.",
      },
    );
  }
  const second = text.indexOf(old, first + 1);
  if (second >= 0 && !replacement.all) {
    const [one, other] = [first, second].map((index) => lineAt(text, index));
    throw new CairnError(
      "invalid",
      `\`old\` is in the file more than once, first in lines ${one} and ${other}.`,
      {
        hint: "Add the text around it, or pass `all`.",
      },
    );
  }
  return { old, fresh };
}

export function replaceExact(text: string, replacement: Replacement): string {
  const { old, fresh } = checkedReplacement(text, replacement);
  const kept = text.split(old);
  if (text.length + (kept.length - 1) * (fresh.length - old.length) <= MAX_RESULT_CHARS)
    return kept.join(fresh);
  throw new CairnError("invalid", "The file would grow beyond 32 MiB.", { hint: "Replace less." });
}
