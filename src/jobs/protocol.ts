import type { Problem } from "../model/errors.ts";

/** What a job may ask of the server while it runs. A helper never runs a job itself, or a full pool would wait for good. */
// biome-ignore lint/suspicious/noExplicitAny: each job has helpers of its own
export type Helpers = Record<string, (...args: any[]) => Promise<unknown>>;

export interface WorkerSide {
  run(job: string, input: unknown, helpers: string[]): Promise<Answer>;
}

export interface ServerSide {
  help(name: string, args: unknown[]): Promise<unknown>;
}

export type Answer = ({ result: unknown } | { problem: Problem }) & { heldBytes: number };
