// biome-ignore-all lint/suspicious/noArrayIndexKey: edits have no identity but their place
import { useMemo } from "react";
import type { FileDiff } from "../../src/client/browser.ts";
import { blocksOf } from "../../src/merge/diff/words.ts";
import type { DiffEdit } from "../../src/model/schemas/diff.ts";
import { Pieces } from "./pieces.tsx";

const MAX_SHOWN = 500;

export const shownEdits = ({ edits = [] }: FileDiff) => edits.slice(0, MAX_SHOWN);

/** Edits one under another, each under the name of its place. */
export function EditList({ edits }: { edits: DiffEdit[] }) {
  return edits.map((edit, index) => (
    <div key={index} className="diff-hunk">
      {edit.where && <p className="diff-place">{edit.where}</p>}
      <Words {...edit} />
    </div>
  ));
}

/** Counts the edits that `shownEdits` and the server left out. */
export function UnseenEdits({ file: { edits = [], moreEdits = 0 } }: { file: FileDiff }) {
  const unseen = moreEdits + Math.max(0, edits.length - MAX_SHOWN);
  return unseen > 0 && <p className="diff-note">And {unseen.toLocaleString("en")} more, not shown here.</p>;
}

function Words({ before, after }: DiffEdit) {
  const blocks = useMemo(() => {
    const marked = (sign: string, text: string | null) => text?.split("\n").map((line) => sign + line) ?? [];
    return blocksOf({ lines: [...marked("-", before), ...marked("+", after)] }, true);
  }, [before, after]);
  return <Pieces blocks={blocks} />;
}
