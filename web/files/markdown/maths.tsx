import "temml/dist/Temml-Local.css";
import { useLayoutEffect, useRef } from "react";
import temml from "temml";

const MAX_CHARACTERS = 10_000;

/** TeX as MathML. Commands that load or link to anything are off, and what cannot be read stays as it was typed. */
export default function Maths({ tex, isBlock }: { tex: string; isBlock: boolean }) {
  const host = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const element = host.current as HTMLElement;
    try {
      if (tex.length > MAX_CHARACTERS) throw new RangeError("Too long");
      temml.render(tex, element, {
        displayMode: isBlock,
        throwOnError: true,
        trust: false,
        maxSize: [20, 200],
      });
    } catch {
      element.replaceChildren(Object.assign(document.createElement("code"), { textContent: tex }));
    }
  }, [tex, isBlock]);
  return <span ref={host} className={isBlock ? "maths block" : "maths"} />;
}
