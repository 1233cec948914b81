import { CairnError } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";

/** A large file, with the path by which an error should name it, where the caller knows one. */
export interface LargeFile extends Pointer {
  path?: string;
}

export type Problem = "damaged" | "missing";

/** A change names this file, but the store cannot give its bytes. */
export class DamagedFile extends CairnError {
  constructor(
    { oid, path }: LargeFile,
    readonly problem: Problem = "damaged",
    cause?: unknown,
  ) {
    const name = path === undefined ? `the large file ${oid}` : JSON.stringify(path);
    super("damaged", `The server's copy of ${name} is ${problem}.`, {
      hint: "Upload a sound copy again, or give it to `cairn mend FILE`.",
      cause,
    });
  }
}
