import { useEffect } from "react";

const parts = { title: "", count: 0 };

function show(change: Partial<typeof parts>): void {
  const { title, count } = Object.assign(parts, change);
  document.title = `${count > 0 ? `(${count}) ` : ""}${title && `${title} · `}Cairn`;
}

export function useTitle(title: string): void {
  useEffect(() => {
    show({ title });
    return () => show({ title: "" });
  }, [title]);
}

/** Puts a count before the title of whichever screen is open. */
export function useTitleCount(count: number): void {
  useEffect(() => {
    show({ count });
    return () => show({ count: 0 });
  }, [count]);
}
