import { useQuery } from "@tanstack/react-query";
import type { ComponentType } from "react";
import { ONCE, queries } from "../queries.ts";

let made = 0;

/**
 * A component whose script is fetched when it is first shown, or by `preload`.
 * React's own `lazy` would hold it back until 300 ms after its empty fallback appeared.
 */
export function onDemand<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  const script = { ...ONCE, queryKey: ["script", made++], queryFn: load, gcTime: Number.POSITIVE_INFINITY };
  // biome-ignore lint/correctness/noComponentHookFactories: each is made once, at the top of a module
  function OnDemand(props: Props) {
    const { data } = useQuery({ ...script, throwOnError: true });
    return data && <data.default {...props} />;
  }
  return Object.assign(OnDemand, { preload: () => void queries.prefetchQuery(script) });
}
