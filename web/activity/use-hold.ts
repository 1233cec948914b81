import { useEffect, useRef, useState } from "react";
import { hasReturned } from "../shell/going-back.ts";

/** Whether a list must keep still, as it is under the pointer or its `top` has been scrolled out of view. */
export function useHold() {
  const top = useRef<HTMLDivElement>(null);
  const [isPointedAt, setPointedAt] = useState(false);
  const [isScrolled, setScrolled] = useState(hasReturned);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setScrolled(!entries.at(-1)?.isIntersecting));
    observer.observe(top.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  return {
    isHeld: isPointedAt || isScrolled,
    top,
    list: { onPointerEnter: () => setPointedAt(true), onPointerLeave: () => setPointedAt(false) },
  };
}
