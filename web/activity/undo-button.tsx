import { Undo2 } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useState } from "react";
import { describeRunId } from "../../src/model/history/words.ts";
import { useProject } from "../project-context.tsx";
import { Button, useLoad } from "../ui/index.ts";
import type { UndoTarget } from "./runs.ts";
import { UndoDialog } from "./undo-dialog.tsx";
import { type Entry, useFeed } from "./use-feed.ts";

const Scope = createContext({ recent: [] as Entry[], ask(_target: UndoTarget) {} });

/**
 * Holds the dialog for the undo buttons inside it, which outlives a row that moves.
 * `changes` are everyone's newest, where the screen has them already.
 */
export function UndoScope({ changes, children }: { changes?: Entry[]; children: ReactNode }) {
  const [asked, ask] = useState<UndoTarget>();
  const { mayWrite } = useProject();
  const { feed } = useFeed({ isPaused: changes !== undefined || !mayWrite });
  return (
    <Scope value={{ recent: changes ?? feed?.changes ?? [], ask }}>
      {children}
      {asked && <UndoDialog target={asked} onClose={() => ask(undefined)} />}
    </Scope>
  );
}

/** Whether nothing is left to take back. Anyone can write any message, so one only prompts a trial of the undo. */
export function useIsUndone(target?: UndoTarget): boolean {
  const { project, mayWrite } = useProject();
  const { recent } = use(Scope);
  const { run, seq } = target ?? {};
  const claims = ({ message }: Entry) =>
    run ? message === `Undo ${describeRunId(run)}` : message.startsWith(`Undo change ${seq}:`);
  const mayAlter = (change: Entry) => change.run === run || /^(Undo|Restore) /.test(change.message);
  const asOf = mayWrite && target && recent.some(claims) ? recent.find(mayAlter)?.seq : undefined;
  const { data } = useLoad(
    async () => asOf !== undefined && (await project.undo({ run, seq, dryRun: true })).paths.length === 0,
    [project, run, seq, asOf],
  );
  return data === true;
}

export function UndoneBadge() {
  return <span className="badge">Undone</span>;
}

/** Readers get nothing. */
export function UndoButton({ target, ...rest }: ComponentProps<typeof Button> & { target: UndoTarget }) {
  const { ask } = use(Scope);
  return useProject().mayWrite && <Button icon={Undo2} onClick={() => ask(target)} {...rest} />;
}
