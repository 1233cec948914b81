/** Announces a step that must be safe to die after. Nothing listens outside tests, which kill the process here. */
export function crashPoint(name: string): void {
  (process as NodeJS.EventEmitter).emit("cairn:crash-point", name);
}
