import { type KeyboardEvent, useRef } from "react";

interface Props {
  name: string;
  initial: string;
  /** Without a value, nothing is to change. `key` is the one that ended it, if any. */
  onEnd(value: string | undefined, key?: string): void;
}

/** The cell that is being typed in. Enter, Tab and leaving it keep the text, and Escape drops it. */
export function CellInput({ name, initial, onEnd }: Props) {
  const hasEnded = useRef(false);
  function end(value: string | undefined, key?: string) {
    if (!hasEnded.current) {
      hasEnded.current = true;
      onEnd(value, key);
    }
  }
  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    const { key, currentTarget, shiftKey, ctrlKey, metaKey, nativeEvent } = event;
    // The save that follows must have this cell too.
    if (key === "s" && (ctrlKey || metaKey)) return end(currentTarget.value, key);
    if (nativeEvent.isComposing || !["Enter", "Tab", "Escape"].includes(key) || (key === "Enter" && shiftKey))
      return;
    event.preventDefault();
    end(key === "Escape" ? undefined : currentTarget.value, key);
  }
  return (
    <textarea
      // biome-ignore lint/a11y/noAutofocus: it appears because the person began to type
      autoFocus
      aria-label={`Cell ${name}`}
      rows={1}
      defaultValue={initial}
      onFocus={({ target }) => target.setSelectionRange(initial.length, initial.length)}
      onKeyDown={onKeyDown}
      onBlur={({ target }) => end(target.value)}
    />
  );
}
