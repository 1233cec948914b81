import "./documents.css";
import { type RefObject, useEffect, useEffectEvent, useRef, useState } from "react";
import { type PagePlace, usePageComments } from "../../comments/use-page-comments.ts";
import { ErrorNote } from "../../ui/index.ts";
import type { Paged } from "./paged.ts";

interface Props extends Pick<PagePlace, "earlierMatches"> {
  paged: Paged;
  number: number;
  width: number;
  onDrawn?(paper: HTMLElement): void;
}

/** One page as wide as its place, with text that can be selected. */
export function DocumentPage({ paged, number, width, earlierMatches, onDrawn }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [drawn, setDrawn] = useState<{ ratio?: number; before?: string; error?: unknown }>({});
  const { ratio, before, error } = drawn;
  usePageComments(host, drawn, { page: paged.pageWith ? undefined : number, before, earlierMatches });
  const announce = useEffectEvent(() => host.current && onDrawn?.(host.current));
  useEffect(() => {
    if (drawn.ratio) announce();
  }, [drawn]);
  useEffect(() => {
    const drawing = new AbortController();
    paged.draw(number, width, drawing.signal).then(
      ({ layers, ...drawn }) => {
        if (drawing.signal.aborted) return;
        host.current?.replaceChildren(...layers);
        setDrawn(drawn);
      },
      (error) => drawing.signal.aborted || setDrawn({ error }),
    );
    return () => drawing.abort();
  }, [paged, number, width]);
  return (
    <>
      <ErrorNote error={error} />
      <div ref={host} className="paper" hidden={Boolean(error)} style={{ width, aspectRatio: ratio }} />
    </>
  );
}

export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    observer.observe(element.current as HTMLElement);
    return () => observer.disconnect();
  }, [element]);
  return width;
}
