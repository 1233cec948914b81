import { Undo2 } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useState } from "react";
import { useProject } from "../project-context.tsx";
import { Button } from "../ui/index.ts";
import type { UndoTarget } from "./runs.ts";
import { UndoDialog } from "./undo-dialog.tsx";

const Ask = createContext((_target: UndoTarget) => {});

/** Holds the dialog for the undo buttons inside it, which outlives a row that moves. */
export function UndoScope({ children }: { children: ReactNode }) {
  const [asked, ask] = useState<UndoTarget>();
  return (
    <Ask value={ask}>
      {children}
      {asked && <UndoDialog target={asked} onClose={() => ask(undefined)} />}
    </Ask>
  );
}

export function UndoneBadge({ by }: { by?: number }) {
  return (
    <span className="badge" title={by ? `By change ${by}` : undefined}>
      Undone
    </span>
  );
}

/** Readers get nothing. */
export function UndoButton({ target, ...rest }: ComponentProps<typeof Button> & { target: UndoTarget }) {
  const ask = use(Ask);
  return useProject().mayWrite && <Button icon={Undo2} onClick={() => ask(target)} {...rest} />;
}
