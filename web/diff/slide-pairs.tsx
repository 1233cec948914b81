import { useRef } from "react";
import type { FileDiff } from "../../src/client/browser.ts";
import { DocumentPage, useWidth } from "../files/documents/page.tsx";
import type { Paged } from "../files/documents/paged.ts";
import { usePaged } from "../files/documents/use-paged.ts";
import { useProject } from "../project-context.tsx";
import { urlOfVersion, type Version } from "../read-file.ts";

const MAX_PAIRS = 10;

/** The edited slides of a deck, before and after. */
export default function SlidePairs({ file, from, to }: { file: FileDiff; from: number; to: Version }) {
  const { project } = useProject();
  const { path, edits = [] } = file;
  const { paged: before } = usePaged(path, urlOfVersion(project, file.from ?? path, from));
  const { paged: after } = usePaged(path, urlOfVersion(project, path, to));
  const numbers = new Set(edits.flatMap(({ where }) => Number(/^slide (\d+)/.exec(where)?.[1]) || []));
  if (!before || !after) return null;
  // Once slides have come, gone or moved, one number means another slide on each side.
  const isAligned =
    before.pages === after.pages && edits.every(({ where }) => !/^slide \d+(, position)?$/.test(where));
  return [...numbers]
    .filter((number) => number <= after.pages)
    .slice(0, MAX_PAIRS)
    .map((number) => (
      <div key={number} className="diff-images diff-slides">
        {isAligned && <Slide label={`Slide ${number}, before`} paged={before} number={number} />}
        <Slide label={`Slide ${number}, after`} paged={after} number={number} />
      </div>
    ));
}

function Slide({ label, paged, number }: { label: string; paged: Paged; number: number }) {
  const figure = useRef<HTMLElement>(null);
  const width = useWidth(figure);
  return (
    <figure ref={figure}>
      <figcaption className="muted small">{label}</figcaption>
      {width > 0 && <DocumentPage paged={paged} number={number} width={width} />}
    </figure>
  );
}
