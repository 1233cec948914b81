import { onlineManager } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { CairnError, NetworkFailure } from "../src/client/browser.ts";

const PROBE_EVERY_MS = 1000;
const PROBE_TIMEOUT_MS = 5000;
/** What a proxy answers when the server behind it is away. */
const GATEWAY_FAILURES = [502, 504];

// The browser's own idea of being online says nothing of a server on this machine, or of one that is down.
onlineManager.setEventListener(() => undefined);

export function isConnectionError(error: unknown): boolean {
  return (
    error instanceof CairnError &&
    (error.cause instanceof NetworkFailure || GATEWAY_FAILURES.includes(error.status))
  );
}

/** Pauses all loading until the server answers again. What is on screen is then loaded afresh. */
export async function reconnect(): Promise<void> {
  if (!onlineManager.isOnline()) return;
  onlineManager.setOnline(false);
  do await new Promise((resolve) => setTimeout(resolve, PROBE_EVERY_MS));
  while (!(await isReachable()));
  onlineManager.setOnline(true);
}

function isReachable(): Promise<boolean> {
  return fetch("/api/v1/session", { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }).then(
    ({ status }) => status < 500,
    () => false,
  );
}

const subscribe = (listener: () => void) => onlineManager.subscribe(listener);

export function useIsConnected(): boolean {
  return useSyncExternalStore(subscribe, () => onlineManager.isOnline());
}
