import { isolateHistory } from "@codemirror/commands";
import type { Chunk, MergeView } from "@codemirror/merge";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { Undo2 } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "../ui/index.ts";
import { changesBetween, withTyping } from "./combine.ts";
import { once } from "./notices.tsx";

const markLines = StateEffect.define<{ from: number; to: number }>();

/** Marks the lines of the place that is being decided. */
export const currentClash = StateField.define({
  create: () => Decoration.none,
  update(marks, { changes, effects, newDoc }) {
    const lines = effects.find((effect) => effect.is(markLines))?.value;
    if (!lines) return marks.map(changes);
    const starts = [];
    for (let at = lines.from; at < Math.min(lines.to, newDoc.length + 1); at = newDoc.lineAt(at).to + 1)
      starts.push(at);
    return Decoration.set(starts.map((at) => Decoration.line({ class: "cm-current-clash" }).range(at)));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Each gives the lines that are to stand at a place. */
const CHOICES: Record<string, (theirs: string, mine: string) => string> = {
  "Use theirs": (theirs) => theirs,
  "Keep mine": (_, mine) => mine,
  "Keep both": (theirs, mine) => theirs + mine,
};

interface Step {
  /** Where the decided place ends in their text, which never changes. */
  end: number;
  before: string;
  after: string;
}

/** Walks through the places where two versions differ, with a choice at each that can be taken back. */
export function ClashSteps({ pair, who }: { pair: MergeView; who?: string }) {
  const [steps, setSteps] = useState<Step[]>([]);
  const left = pair.chunks.filter(({ fromA }) => fromA > (steps.at(-1)?.end ?? -1));
  const [place] = left;
  const { fromA = 0, toA = 0, fromB = 0, toB = 0 } = place ?? {};
  useEffect(() => {
    pair.a.dispatch({ effects: markLines.of({ from: fromA, to: toA }) });
    pair.b.dispatch({ effects: markLines.of({ from: fromB, to: toB }) });
  }, [pair, fromA, toA, fromB, toB]);
  useEffect(() => {
    const at = Math.min(fromA, pair.a.state.doc.length);
    if (at > 0) pair.a.dispatch({ effects: EditorView.scrollIntoView(at, { y: "center" }) });
  }, [pair, fromA]);

  const mine = () => pair.b.state.doc.toString();
  const write = (text: string) =>
    pair.b.dispatch({ changes: changesBetween(mine(), text), annotations: isolateHistory.of("full") });
  function choose(chunk: Chunk, choice: (typeof CHOICES)[string]) {
    const before = mine();
    // A chunk takes in the ending of its last line, even where the text has none.
    const [theirs, ended] = [`${pair.a.state.doc}\n`, `${before}\n`];
    const chosen = choice(theirs.slice(chunk.fromA, chunk.toA), ended.slice(chunk.fromB, chunk.toB));
    const after = (ended.slice(0, chunk.fromB) + chosen + ended.slice(chunk.toB)).slice(0, -1);
    write(after);
    setSteps([...steps, { end: chunk.toA, before, after }]);
  }
  function takeBack() {
    const last = steps.at(-1);
    if (last) write(withTyping(last.after, mine(), last.before));
    setSteps(steps.slice(0, -1));
  }
  return (
    <>
      <div className="toolbar clash-steps">
        <strong role="status">
          {place
            ? `Place ${steps.length + 1} of ${steps.length + left.length}`
            : "All settled. Save your side."}
        </strong>
        {Object.entries(CHOICES).map(([label, choice]) => (
          <Button key={label} disabled={!place} onClick={once(() => place && choose(place, choice))}>
            {label}
          </Button>
        ))}
        <Button
          variant="ghost"
          icon={Undo2}
          aria-label="Undo the last choice"
          disabled={steps.length === 0}
          onClick={takeBack}
        />
      </div>
      <div className="conflict-sides">
        <span className="truncate">Theirs: {who}</span>
        <span className="truncate">Yours, to be saved</span>
      </div>
    </>
  );
}
