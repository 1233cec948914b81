import { type RefObject, useEffect, useLayoutEffect, useState } from "react";
import { useLocationProperty } from "wouter/use-browser-location";

const addressNow = () => location.pathname + location.search;

/** By address and name, what screens were like when they were left. */
const kept = new Map<string, unknown>();
let isReturn = false;
addEventListener("popstate", () => (isReturn = true), { capture: true });
// The router announces its own moves with these.
for (const type of ["pushState", "replaceState"]) addEventListener(type, () => (isReturn = false));

export const hasReturned = () => isReturn;

/** State that Back and Forward bring back. A link to the same address starts afresh. */
export function useKeptState<T>(name: string, initial: () => T) {
  const [key] = useState(() => `${addressNow()} ${name}`);
  const [value, setValue] = useState(() => (isReturn && kept.has(key) ? (kept.get(key) as T) : initial()));
  useEffect(() => void kept.set(key, value), [key, value]);
  return [value, setValue] as const;
}

/** Opens a screen at its top, or after Back and Forward where it was left. */
export function useKeptScroll(scroller: RefObject<HTMLElement | null>): void {
  const address = useLocationProperty(addressNow);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const key = `${address} scroll`;
    const top = isReturn ? ((kept.get(key) as number) ?? 0) : 0;
    // The content may still be arriving, so this is tried until it is long enough or the person takes over.
    const growth = new MutationObserver(scroll);
    function scroll() {
      element.scrollTo(0, top);
      if (element.scrollTop >= top - 1) growth.disconnect();
    }
    growth.observe(element, { childList: true, subtree: true });
    scroll();
    const left = new AbortController();
    const { signal } = left;
    for (const type of ["wheel", "pointerdown", "keydown"])
      element.addEventListener(type, () => growth.disconnect(), { signal, passive: true });
    element.addEventListener("scroll", () => addressNow() === address && kept.set(key, element.scrollTop), {
      signal,
    });
    kept.set(key, top);
    return () => {
      left.abort();
      growth.disconnect();
    };
  }, [scroller, address]);
}
