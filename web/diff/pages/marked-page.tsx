// biome-ignore-all lint/suspicious/noArrayIndexKey: marks have no identity but their place
import { useRef, useState } from "react";
import { piecesOf } from "../../../src/merge/diff/words.ts";
import type { DiffEdit } from "../../../src/model/schemas/diff.ts";
import { PageText } from "../../comments/page-text.ts";
import { DocumentPage, useWidth } from "../../files/documents/page.tsx";
import type { Paged } from "../../files/documents/paged.ts";

export type Side = "before" | "after";
/** Changed words, between those around them. */
export type Phrase = [lead: string, words: string, rest: string];

const CONTEXT_CHARACTERS = 24;
const MAX_PAGE_PX = 820;
const CROP_MARGIN_PX = 56;
/** What these edits hold is no text of the page. */
const NOT_ON_PAGE = /^the |(^|, )(notes|format|style|position|comment)\b/;

/** The words that one side of each edit has and the other lacks. */
export function phrasesOf(edits: DiffEdit[], side: Side): Phrase[] {
  const own = side === "before" ? "removed" : "added";
  return edits.flatMap((edit) => {
    if (NOT_ON_PAGE.test(edit.where)) return [];
    const all = piecesOf(edit.before ?? "", edit.after ?? "") ?? [{ kind: own, text: edit[side] ?? "" }];
    const pieces = all.filter(({ kind }) => kind === "same" || kind === own);
    const join = (from: number, to?: number) =>
      pieces
        .slice(from, to)
        .map(({ text }) => text)
        .join("");
    return pieces.flatMap(({ kind, text }, at): Phrase[] =>
      kind === own && text.trim()
        ? [[join(0, at).slice(-CONTEXT_CHARACTERS), text, join(at + 1).slice(0, CONTEXT_CHARACTERS)]]
        : [],
    );
  });
}

interface Props {
  label: string;
  paged: Paged;
  number: number;
  side: Side;
  phrases: Phrase[];
  /** Only the part with the marks is shown. */
  isCropped?: boolean;
}

/** A page or a slide, with those phrases marked that it holds exactly once. */
export function MarkedPage({ label, paged, number, side, phrases, isCropped }: Props) {
  const figure = useRef<HTMLElement>(null);
  const width = Math.min(useWidth(figure), MAX_PAGE_PX);
  const [boxes, setBoxes] = useState<Record<"top" | "left" | "width" | "height", number>[]>([]);
  function mark(paper: HTMLElement) {
    const [text, corner] = [new PageText(paper), paper.getBoundingClientRect()];
    const rects = phrases.flatMap((phrase) => [...(text.findBetween(...phrase)?.getClientRects() ?? [])]);
    setBoxes(
      rects.map(({ x, y, width, height }) => ({ left: x - corner.x, top: y - corner.y, width, height })),
    );
  }
  const top = Math.max(0, Math.min(...boxes.map(({ top }) => top)) - CROP_MARGIN_PX);
  const bottom = Math.max(...boxes.map(({ top, height }) => top + height)) + CROP_MARGIN_PX;
  const crops = isCropped && boxes.length > 0;
  return (
    <figure ref={figure}>
      <figcaption className="muted small">{label}</figcaption>
      <div className="marked-page" style={{ width, maxHeight: crops ? bottom - top : undefined }}>
        <div style={{ marginTop: crops ? -top : 0 }}>
          {width > 0 && <DocumentPage {...{ paged, number, width }} onDrawn={mark} />}
          <div className={`marks ${side}`}>
            {boxes.map((box, index) => (
              <span key={index} style={box} />
            ))}
          </div>
        </div>
      </div>
    </figure>
  );
}
