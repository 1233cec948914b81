import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";

/** The way to more of a list. */
export interface More {
  show(): void;
  isLoading?: boolean;
}

/** The button under a list. Renders nothing without `more`. */
export function ShowMore({ more, children }: { more: More | false | undefined; children: ReactNode }) {
  if (!more) return null;
  return (
    <Button className="show-more" disabled={more.isLoading} onClick={more.show}>
      {children}
    </Button>
  );
}

/** How much to show of a list that has no pages: `first`, and `factor` times as much at each step, up to `most`. */
export function useLimit(first: number, { factor = 2, most = Number.POSITIVE_INFINITY } = {}) {
  const [limit, setLimit] = useState(first);
  const more = limit < most ? { show: () => setLimit(Math.min(limit * factor, most)) } : undefined;
  return { limit, more };
}
