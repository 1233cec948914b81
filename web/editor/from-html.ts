import Turndown from "turndown";
import { writeTable } from "./markdown-table.ts";

/** Without any of these, the plain text that was copied says all there is. */
const FORMATTED =
  "h1, h2, h3, h4, li, td + td, tr + tr, a[href], b, strong, i, em, blockquote, pre, [data-style*=mso-list]";
/** How an editor of code copies its text, which may be Markdown already. */
const SOURCE_CODE = 'body > div[data-style*="white-space: pre"]';

const styleOf = (node: HTMLElement) => node.dataset.style ?? "";

const turndown = new Turndown({
  headingStyle: "atx",
  codeBlockStyle: "fenced",
  emDelimiter: "*",
  hr: "---",
  br: "",
})
  .remove(["script", "title"])
  .addRule("table", {
    filter: "table",
    replacement(content, table) {
      const rows = rowsOf(table as HTMLTableElement);
      return rows.flat().length < 2 ? content : `\n\n${writeTable(rows)}\n\n`;
    },
  })
  .addRule("item", {
    filter: "li",
    replacement(content, item) {
      const list = item.parentElement as HTMLOListElement;
      const marker = list.tagName === "OL" ? `${list.start + [...list.children].indexOf(item)}. ` : "- ";
      return `${marker}${content.trim().replace(/\n+/g, `\n${" ".repeat(marker.length)}`)}\n`;
    },
  })
  // Word copies a list as paragraphs, each of which starts with its bullet or number.
  .addRule("item from Word", {
    filter: (node) => /mso-list: ?l\d/.test(styleOf(node)) && node.tagName === "P",
    replacement(content, item) {
      const level = Number(/level(\d)/.exec(styleOf(item))?.[1] ?? 1);
      const marker = /^\s*\d+[.)]/.exec(item.textContent)?.[0].trim() ?? "-";
      return `\n${"   ".repeat(level - 1)}${marker} ${content.trim()}\n`;
    },
  })
  .addRule("bullet from Word", {
    filter: (node) => /mso-list: ?Ignore/.test(styleOf(node)),
    replacement: () => "",
  })
  // Google Docs says what is bold or italic only in styles, and puts all of it inside a <b> that is not bold.
  .addRule("styled", {
    filter: (node) => ["SPAN", "B"].includes(node.tagName) && /font-(weight|style)/.test(styleOf(node)),
    replacement(content, node) {
      const bold = /font-weight: ?(bold|[6-9]00)/.test(styleOf(node)) && !node.closest("h1, h2, h3, h4");
      const mark = (bold ? "**" : "") + (/font-style: ?italic/.test(styleOf(node)) ? "*" : "");
      return content.trim() ? mark + content + mark : content;
    },
  })
  // A picture inside copied text lies on another host or on the copier's disk.
  .addRule("picture", { filter: "img", replacement: () => "" });

/** A cell that spans rows leaves a gap in those below it, or the cells to its right would slip a column. */
function rowsOf({ rows }: HTMLTableElement): string[][] {
  const gaps = Array.from(rows, () => new Set<number>());
  return Array.from(rows, ({ cells }, row) => {
    const values: string[] = [];
    for (const { textContent, colSpan, rowSpan } of cells) {
      while (gaps[row]?.has(values.length)) values.push("");
      for (let part = 0; part < colSpan; part++) {
        for (const below of gaps.slice(row + 1, row + rowSpan)) below.add(values.length);
        values.push(part === 0 ? textContent : "");
      }
    }
    return values;
  });
}

/** What was copied from a page, a document or a spreadsheet, as Markdown. Undefined if it has no formatting. */
export function markdownOf(html: string): string | undefined {
  // The page's content policy would refuse, and report, each style.
  const unstyled = html
    .replace(/<style[^>]*>.*?<\/style>/gis, "")
    .replace(/<[^<>]+>/g, (tag) => tag.replace(/\sstyle=/i, " data-style="));
  const { body } = new DOMParser().parseFromString(unstyled, "text/html");
  if (!body.querySelector(FORMATTED) || body.querySelector(SOURCE_CODE)) return undefined;
  for (const part of body.querySelectorAll(":is(td, th) :is(br, p, div)")) part.after(" ");
  // A cell keeps only its words, on one line.
  for (const cell of body.querySelectorAll("td, th")) cell.replaceChildren(cell.textContent);
  return turndown.turndown(body) || undefined;
}
