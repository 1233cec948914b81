import { useState } from "react";
import { withTyping } from "./combine.ts";
import type { EditSession } from "./edit-session.ts";

interface Step {
  before: string;
  after: string;
}

/** Changes of a session's whole text that can be undone and redone. What came in between stays. */
export function useSteps(session: EditSession) {
  const [{ done, undone }, setSteps] = useState<{ done: Step[]; undone: Step[] }>({ done: [], undone: [] });
  const go = (from: string, to: string) => session.type(withTyping(from, session.state.text, to));
  return {
    canUndo: done.length > 0,
    canRedo: undone.length > 0,
    take(after: string) {
      const step = { before: session.state.text, after };
      if (after !== step.before) setSteps({ done: [...done, step], undone: [] });
      session.type(after);
    },
    undo() {
      const step = done.at(-1);
      if (!step) return;
      go(step.after, step.before);
      setSteps({ done: done.slice(0, -1), undone: [...undone, step] });
    },
    redo() {
      const step = undone.at(-1);
      if (!step) return;
      go(step.before, step.after);
      setSteps({ done: [...done, step], undone: undone.slice(0, -1) });
    },
  };
}
