import { type ReactNode, useState } from "react";
import { Button } from "../../ui/index.ts";

/** A button that gives way to the next page of a list. */
export function More({ label, children }: { label: string; children: ReactNode }) {
  const [isWanted, setWanted] = useState(false);
  if (isWanted) return children;
  return (
    <div className="pane-note">
      <Button onClick={() => setWanted(true)}>{label}</Button>
    </div>
  );
}
