import { type Combined, isCombined, type Merged, nodeOf } from "../engine/node.ts";
import { mapSides, pickChanged, pickPresent, type Sides } from "../sides.ts";
import { lineStartOf, type Span, type Written } from "../text/span.ts";
import { gapBefore, lastChildOf, write } from "../text/write.ts";
import type { Part } from "./data-syntax.ts";

function isBlock({ data }: Span): boolean {
  return (data as Part | undefined)?.member.value.isBlock === true;
}

function columnOf({ text, start }: Pick<Span, "text" | "start">): number {
  return start - lineStartOf(text, start);
}

/** What separates a collection's members, going by how it begins. */
export function usualGap(parent: Span): string {
  if (isBlock(parent)) return `\n${" ".repeat(columnOf(parent))}`;
  if ((parent.children?.length ?? 0) > 1) return gapBefore(parent, 1);
  const opening = gapBefore(parent, 0).slice(1);
  return `,${opening || (parent.source.includes(" ") ? " " : "")}`;
}

/** When one writer has reformatted a collection, the other's new members take its indentation. */
export function followLayout({ pieces, gaps }: Written, merged: Combined): void {
  const sides = merged.sides as Sides<Span>;
  if (!sides.base.children?.length) return;
  const styles = mapSides(sides, (side) =>
    side.children?.length ? usualGap(side).replace(/,|\s*(?=\n)/g, "") : undefined,
  );
  const style = pickPresent(styles);
  if (style === undefined || (styles.theirs === style && styles.mine === style)) return;
  const indent = style.slice(style.lastIndexOf("\n") + 1);
  merged.children.forEach((child, at) => {
    if (at > 0) gaps[at] = (gaps[at] as string).replace(/\n[ \t]*$|(?<=^,) ?$/, style);
    if (!isCombined(child.merged) && style.includes("\n"))
      pieces[at] = reindented(child.merged as Span, indent);
  });
}

/** Gives each member but the last a comma, before any comment on its line. The last has one if that is the file's habit. */
export function placeCommas({ pieces, gaps }: Written, { sides, children }: Combined): void {
  const isMember = (merged: Merged) => nodeOf(merged).kind.name !== "comment";
  const trails = pickChanged(
    mapSides(sides as Sides<Span>, (side) => {
      const last = side.children?.findLast(isMember) as Span<Part> | undefined;
      return last !== undefined && /^\s*,/.test(last.text.slice(last.data.member.value.end, side.end));
    }),
  );
  const lastMember = children.findLastIndex(({ merged }) => isMember(merged));
  children.forEach(({ merged }, at) => {
    const [piece, gap] = [pieces[at] as string, gaps[at + 1] as string];
    const tail = /\/[/*]|#/.test(piece) ? lastChildOf(merged) : undefined;
    const comment = tail && nodeOf(tail).key === "after" ? write(tail) : "";
    const body = piece.slice(0, piece.length - comment.length);
    const needsComma = at < lastMember || (at === lastMember && trails);
    const commas = Number(comment !== "" && body.trimEnd().endsWith(",")) + Number(gap.includes(","));
    const isHidden = comment !== "" && !comment.endsWith("*/") && gap.includes(",");
    if (commas === Number(needsComma) && !isHidden) return;
    const bare = comment ? body.trimEnd().replace(/,$/, "") : body;
    pieces[at] = bare + (needsComma ? "," : "") + body.slice(body.trimEnd().length) + comment;
    gaps[at + 1] = gap.replace(",", "");
  });
}

/** A block that one writer edited moves to where the other has indented it. */
export function indentValue({ pieces, gaps }: Written, { children }: Combined): void {
  children.forEach(({ merged }, at) => {
    const gap = gaps[at] as string;
    if (isCombined(merged) || merged.key !== "value" || !isBlock(merged as Span) || !gap.includes("\n"))
      return;
    pieces[at] = reindented(merged as Span, gap.slice(gap.lastIndexOf("\n") + 1));
  });
}

function reindented({ text, start, source }: Span, indent: string): string {
  const own = text.slice(lineStartOf(text, start), start).replaceAll("-", " ");
  return own.trim() === "" ? source.replaceAll(`\n${own}`, `\n${indent}`) : source;
}
