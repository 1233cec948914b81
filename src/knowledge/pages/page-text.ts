import { clipped } from "../../model/describe.ts";
import { splitPath } from "../../model/paths.ts";
import { jsonAsYaml, oneLine, readFrontMatter } from "./front-matter.ts";

const EMPTY_FRONT_MATTER = "---\n---\n";
const DESCRIPTION_CHARACTERS = 160;
/** Only approximate, which is enough for a description and keeps a Markdown parser out of the client. */
const CODE_OR_COMMENT = /(```|~~~|\$\$|%%).*?(\1|$)/gs;
/** Indented code, a heading, a table's row, an embed, a tag or a callout's title. */
const NO_SENTENCE = /^(\t| {4}|[\s>]*(#|\||!\[|\[!))/;
/** The markup to strip from a description, in order. No bracket may stay, since links count in front matter too. */
const MARKUP = [
  /^[\s>*+-]+(\[.\])?/, // a quotation, list item or task
  /\s\^[\w-]+$/, // a block's id
  /!\[\[[^\]]*\]\]|\[cite:[^\]]*\]/gi, // an embed or a citation
  /\[\[[^\]|]*\||#[^[\]|]*\]\]|\]\([^)]*\)/g, // where a link leads
  /[[\]*`]/g,
];

/** A page with a new body. It keeps all of the front matter of `before` that `fields` does not replace. */
export function pageText(before: string, fields: Record<string, string | undefined>, body: string): string {
  const written = before.slice(0, readFrontMatter(before).bodyStart).replace(/\r\n?/g, "\n");
  let front = jsonAsYaml(written) || EMPTY_FRONT_MATTER;
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    // A JSON string is a YAML one too. A value goes on for as long as its lines are indented.
    const line = `${name}: ${JSON.stringify(value)}\n`;
    const field = new RegExp(`^["']?${name}["']? *:.*\\n(?:\\n*[ \\t].*\\n)*`, "im");
    const closing = front.trimEnd().lastIndexOf("\n") + 1;
    front = field.test(front)
      ? front.replace(field, () => line)
      : front.slice(0, closing) + line + front.slice(closing);
  }
  return `${front.trimEnd()}\n${body}`;
}

/** A note with the title and description that it lacks: its file's name, and its first line of prose. */
export function withFrontMatter(path: string, note: string): string {
  const text = note.replace(/^\ufeff/, "");
  const { title, description, bodyStart, problems } = readFrontMatter(text);
  const isBroken = bodyStart > 0 && problems.some(({ rule }) => rule === "front-matter");
  if (isBroken || (title && description)) return note;
  const body = text.slice(bodyStart);
  const name =
    splitPath(path)[1]
      .replace(/(?<=.)\.md$/i, "")
      .replace(/[[\]]/g, "") || "Untitled";
  const fields = {
    title: title ? undefined : name,
    description: description ? undefined : (firstProse(body) ?? (title || name)),
  };
  const front = pageText(text, fields, "").replaceAll("\n", /\r\n?|\n/.exec(text)?.[0] ?? "\n");
  return note.slice(0, note.length - text.length) + front + body;
}

function firstProse(body: string): string | undefined {
  const lines = body.replace(CODE_OR_COMMENT, "").split(/[\r\n]/);
  const sentence = lines.find((line) => !NO_SENTENCE.test(line) && /\p{L}/u.test(line));
  const line = sentence?.slice(0, 10 * DESCRIPTION_CHARACTERS) ?? "";
  return (
    clipped(
      oneLine(MARKUP.reduce((rest, markup) => rest.replace(markup, ""), line)),
      DESCRIPTION_CHARACTERS,
    ) || undefined
  );
}
