import { MessageSquarePlus } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "../ui/index.ts";

const WIDTH_PX = 200;
const HEIGHT_PX = 48;

/** Floats under the end of the selected text. */
export function SelectionButton({ onClick }: { onClick(): void }) {
  const [corner, setCorner] = useState(cornerOfSelection);
  useEffect(() => {
    const shown = new AbortController();
    for (const type of ["selectionchange", "scroll"])
      addEventListener(type, () => setCorner(cornerOfSelection), { capture: true, signal: shown.signal });
    return () => shown.abort();
  }, []);
  return (
    corner && (
      <Button
        className="selection-button"
        icon={MessageSquarePlus}
        style={corner}
        onMouseDown={(event) => event.preventDefault()}
        onClick={onClick}
      >
        Comment on this
      </Button>
    )
  );
}

function cornerOfSelection() {
  const selection = getSelection();
  const last = selection && !selection.isCollapsed && [...selection.getRangeAt(0).getClientRects()].at(-1);
  if (!last || last.bottom < 0 || last.top > innerHeight) return undefined;
  return {
    left: Math.max(Math.min(last.right - WIDTH_PX / 3, innerWidth - WIDTH_PX), 8),
    top: Math.min(last.bottom + 10, innerHeight - HEIGHT_PX),
  };
}
