import { channel } from "node:diagnostics_channel";

const steps = channel("cairn:crash-point");

/** Announces a step that must be safe to die after. Nothing listens outside tests, which kill the process here. */
export function crashPoint(name: string): void {
  steps.publish(name);
}
