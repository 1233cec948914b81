let isSpoiled = false;

/** Notes that a library gave up midway, and may have been left in a bad state. The worker is then replaced. */
export function spoilWorker(): void {
  isSpoiled = true;
}

export function isWorkerSpoiled(): boolean {
  return isSpoiled;
}
