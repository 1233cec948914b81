import "./search.css";
import { type KeyboardEvent, useEffect, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Screen } from "../shell/screens.ts";
import { useModal } from "../ui/dialog.tsx";
import { ErrorNote } from "../ui/index.ts";
import { useCommands } from "./use-commands.ts";

/** Jumps to a file, a screen or a search by a few typed letters. */
export function CommandMenu({ project, onClose }: { project?: string; onClose(): void }) {
  const [text, setText] = useState("");
  const [picked, setPicked] = useState(0);
  const [hasEntered, setEntered] = useState(false);
  const { items, loading, error } = useCommands(project, text.trim());
  const active = Math.min(picked, items.length - 1);
  function go(item?: Screen) {
    setEntered(false);
    if (!item) return;
    onClose();
    navigate(item.href);
  }
  // A quick typist's Enter waits for the matches of all that was typed.
  useEffect(() => {
    if (hasEntered && !loading) go(items[active]);
  });
  useEffect(() => {
    document.getElementById(`command-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (step === 0) setEntered(true);
    else if (items.length > 0) setPicked((active + step + items.length) % items.length);
  }
  return (
    <dialog {...useModal(onClose)} className="dialog command-menu" aria-label="Go to" closedby="any">
      <input
        role="combobox"
        aria-label="File or place"
        aria-expanded
        aria-controls="commands"
        aria-activedescendant={active < 0 ? undefined : `command-${active}`}
        placeholder={project ? "Go to a file, or search…" : "Go to a project…"}
        maxLength={200}
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setText(target.value);
          setPicked(0);
        }}
      />
      <ErrorNote error={error} />
      <div id="commands" role="listbox" aria-label="Matches">
        {items.map((item, index) => (
          <Item key={item.href} {...item} index={index} isActive={index === active} onPick={() => go(item)} />
        ))}
      </div>
    </dialog>
  );
}

function Item({
  icon: Icon,
  label,
  detail,
  index,
  isActive,
  onPick,
}: Screen & { index: number; isActive: boolean; onPick(): void }) {
  return (
    <button
      type="button"
      id={`command-${index}`}
      role="option"
      aria-selected={isActive}
      tabIndex={-1}
      className="row"
      onClick={onPick}
    >
      <Icon className="muted" />
      <span className="truncate">{label}</span>
      <span className="truncate grow muted small">{detail}</span>
    </button>
  );
}
