import { endsLinesWithCr } from "./content.ts";
import { CairnError } from "./errors.ts";

interface Replacement {
  old: string;
  new: string;
  all?: boolean;
}

const MAX_RESULT_CHARS = 32 * 1024 ** 2;

/** Models write LF whatever they read, so their text is given the line endings that all of the file has. */
function withEndingsOf(file: string, text: string): string {
  const isCrlf = file.includes("\r\n") && !/(?<!\r)\n/.test(file);
  if (isCrlf) return text.replace(/\r?\n/g, "\r\n");
  return endsLinesWithCr(file) && !file.includes("\n") ? text.replace(/\r?\n/g, "\r") : text;
}

/** A file's whole new text. It keeps its byte order mark and line endings, or every line would count as changed. */
export function inPlaceOf(file: string, text: string): string {
  const mark = file.startsWith("\ufeff") && !text.startsWith("\ufeff") ? "\ufeff" : "";
  return mark + withEndingsOf(file, text);
}

export function replaceExact(text: string, replacement: Replacement): string {
  const [old, fresh] = [withEndingsOf(text, replacement.old), withEndingsOf(text, replacement.new)];
  const first = text.indexOf(old);
  if (first < 0) {
    throw new CairnError("not-found", "`old` is not in the file as you read it.", {
      hint: "Read it again, and copy the text exactly, with its spaces.",
    });
  }
  const second = text.indexOf(old, first + 1);
  if (second >= 0 && !replacement.all) {
    const [one, other] = [first, second].map((index) => text.slice(0, index).split(/\r\n?|\n/).length);
    throw new CairnError(
      "invalid",
      `\`old\` is in the file more than once, first in lines ${one} and ${other}.`,
      {
        hint: "Add the text around it, or pass `all`.",
      },
    );
  }
  const kept = text.split(old);
  if (text.length + (kept.length - 1) * (fresh.length - old.length) <= MAX_RESULT_CHARS)
    return kept.join(fresh);
  throw new CairnError("invalid", "The file would grow beyond 32 MiB.", { hint: "Replace less." });
}
