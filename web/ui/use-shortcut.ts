import { useEffect, useEffectEvent } from "react";

/** Takes Ctrl or ⌘ with a letter, anywhere on the page. If `act` returns false, the browser gets it after all. */
export function useShortcut(letter: string, act: () => unknown): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    // Autofill sends events without a key.
    const isPressed =
      event.key?.toLowerCase() === letter && (event.ctrlKey || event.metaKey) && !event.shiftKey;
    if (isPressed && !event.altKey && act() !== false) event.preventDefault();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
