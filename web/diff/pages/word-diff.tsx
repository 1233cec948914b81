import { useId, useState } from "react";
import { getOrInsert } from "../../../src/collections/get-or-insert.ts";
import type { DiffEdit } from "../../../src/model/schemas/diff.ts";
import type { Paged } from "../../files/documents/paged.ts";
import { Waiting } from "../../files/waiting.tsx";
import { useProjectQuery } from "../../project-context.tsx";
import { ONCE } from "../../queries.ts";
import { Button } from "../../ui/index.ts";
import type { DiffProps } from "../diff-props.ts";
import { EditList, shownEdits, UnseenEdits } from "../edit-list.tsx";
import { MarkedPage, type Phrase, phrasesOf, type Side } from "./marked-page.tsx";
import { canDraw, useVersions } from "./use-versions.ts";

const MAX_PAGES = 20;

/** A Word file's edits by their places, and on demand marked on its pages. */
export default function WordDiff(props: DiffProps) {
  const [showsPages, setShowsPages] = useState(false);
  return (
    <>
      <EditList edits={shownEdits(props.file)} />
      <UnseenEdits file={props.file} />
      {canDraw(props) && (
        <Button
          variant="ghost"
          className="diff-more"
          aria-expanded={showsPages}
          onClick={() => setShowsPages(!showsPages)}
        >
          {showsPages ? "Hide the pages" : "Show on the pages"}
        </Button>
      )}
      {showsPages && <Pages {...props} />}
    </>
  );
}

function Pages(props: DiffProps) {
  const { versions, error } = useVersions(props);
  const edits = shownEdits(props.file);
  const { data: pages } = useProjectQuery(
    ["marked pages", useId(), edits.length],
    async () => {
      const sides = (["before", "after"] as const).map((side) =>
        pagesWith(edits, versions?.[side] as Paged, side),
      );
      return (await Promise.all(sides)).flat().sort((a, b) => a.number - b.number);
    },
    { ...ONCE, enabled: versions !== undefined },
  );
  if (!versions || !pages) return <Waiting error={error} />;
  if (pages.length === 0)
    return <p className="diff-note">None of these edits has a certain place on a page.</p>;
  return (
    <div className="diff-images diff-pages">
      {pages.slice(0, MAX_PAGES).map((page) => {
        const label = `Page ${page.number}, ${page.side}`;
        return <MarkedPage key={label} label={label} paged={versions[page.side]} isCropped {...page} />;
      })}
      <p className="muted small">
        {pages.length > MAX_PAGES && `These are the first ${MAX_PAGES} pages with edits. `}
        Words are marked only where their place is certain. The list above has every edit.
      </p>
    </div>
  );
}

/** The pages of one version that hold changed words. Words that it has twice could be marked in the wrong place. */
async function pagesWith(edits: DiffEdit[], paged: Paged, side: Side) {
  const pages = new Map<number, Phrase[]>();
  for (const phrase of phrasesOf(edits, side)) {
    const number = await paged.pageWith?.(phrase.join(""), 0);
    if (number && !(await paged.pageWith?.(phrase.join(""), 1)))
      getOrInsert(pages, number, () => []).push(phrase);
  }
  return [...pages].map(([number, phrases]) => ({ number, side, phrases }));
}
