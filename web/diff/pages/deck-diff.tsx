import type { DiffProps } from "../diff-props.ts";
import { EditList, shownEdits, UnseenEdits } from "../edit-list.tsx";
import { MarkedPage, phrasesOf } from "./marked-page.tsx";
import { changedSlides } from "./slides.ts";
import { useVersions } from "./use-versions.ts";

const MAX_DRAWN = 20;
const LABELS = { before: "Before", after: "After" };

/** Each changed slide of a deck, before and after, over the list of its edits. */
export default function DeckDiff(props: DiffProps) {
  const { file } = props;
  const edits = shownEdits(file);
  const { slides, rest } = changedSlides(edits, !file.moreEdits && edits.length === file.edits?.length);
  const { versions } = useVersions(props);
  return (
    <>
      {slides.map((slide, index) => (
        <section key={slide.title} className="diff-slide">
          <strong>{slide.title}</strong>
          {versions && index < MAX_DRAWN && (
            <div className="diff-images diff-slides">
              {(["before", "after"] as const).map((side) => {
                const number = slide[side];
                const isOnlyMoved = side === "before" && slide.edits.length === 0;
                if (!number || isOnlyMoved || number > versions[side].pages) return null;
                const phrases = slide.before && slide.after ? phrasesOf(slide.edits, side) : [];
                return (
                  <MarkedPage
                    key={side}
                    label={LABELS[side]}
                    paged={versions[side]}
                    {...{ number, side, phrases }}
                  />
                );
              })}
            </div>
          )}
          <EditList edits={slide.edits} />
        </section>
      ))}
      <EditList edits={rest} />
      <UnseenEdits file={file} />
    </>
  );
}
