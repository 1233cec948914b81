import type { ComponentType } from "react";
import { useLoad } from "./use-load.ts";

/**
 * A component whose script is fetched when it is first shown, or by `preload`.
 * React's own `lazy` would hold it back until 300 ms after its empty fallback appeared.
 */
export function onDemand<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  let Loaded: ComponentType<Props> | undefined;
  async function fetchScript() {
    Loaded = (await load()).default;
  }
  // biome-ignore lint/correctness/noComponentHookFactories: each is made once, at the top of a module
  function OnDemand(props: Props) {
    const { error } = useLoad(fetchScript, []);
    if (error) throw error;
    return Loaded && <Loaded {...props} />;
  }
  // A failure is met again, and reported, when the component is shown.
  return Object.assign(OnDemand, { preload: () => void fetchScript().catch(() => {}) });
}
