import { isAppendable } from "../formats.ts";

const MIB = 1024 ** 2;

/** The most that the engine is given of one version: all of it, or its excerpt. */
export const MAX_ENGINE_MIB = 32;
export const MAX_ENGINE_BYTES = MAX_ENGINE_MIB * MIB;
/** The longest text that is merged in excerpts, compared, blamed or edited. */
export const MAX_TEXT_MIB = 256;
export const MAX_TEXT_BYTES = MAX_TEXT_MIB * MIB;

/** Only a format whose records stand on their own can be merged in excerpts. */
export function maxMergedMib(path: string): number {
  return isAppendable(path) ? MAX_TEXT_MIB : MAX_ENGINE_MIB;
}
