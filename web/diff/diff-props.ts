import type { FileDiff } from "../../src/client/browser.ts";
import type { Version } from "../read-file.ts";

export interface DiffProps {
  file: FileDiff;
  /** The seqs of the two sides, as in the `Diff`. A side is drawn only where its seq is known. */
  from?: number;
  to?: Version;
}
