import { CairnError, hasCode } from "../../../model/errors.ts";
import type { ChangeSet, Receipt } from "../../../model/schemas/changes.ts";
import { backOff } from "../http/retry.ts";

/** JavaScript has no string much longer. */
const MAX_TEXT_BYTES = 500 * 1024 ** 2;

/** Gets undefined for a missing file. Returns undefined to leave things as they are. */
export type Edit = (text: string | undefined) => string | undefined | Promise<string | undefined>;

export interface UpdateOptions {
  message?: string;
  run?: string;
  /** How often the edit may lose a race before the conflict is thrown; by default 100. */
  attempts?: number;
  signal?: AbortSignal;
}

export interface Updated {
  /** The new change, or the one that was read when there was nothing to do. */
  seq: number;
  text: string | undefined;
  attempts: number;
}

interface Target {
  read(path: string): Promise<{ bytes: Uint8Array; seq: number }>;
  commit(changeSet: ChangeSet): Promise<Receipt>;
}

/** Drops a byte order mark. Refuses other encodings, since an edit of a wrong guess would damage the file. */
export function decodeText(path: string, bytes: Uint8Array): string {
  if (bytes.length > MAX_TEXT_BYTES) {
    throw new CairnError(
      "invalid",
      `${JSON.stringify(path)} is over 500 MiB, the most that is read as one text.`,
      {
        hint: "Get its bytes with `readStream`.",
      },
    );
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new CairnError("invalid", `${JSON.stringify(path)} is not UTF-8 text.`, {
      hint: "Get its bytes with `read`, and decode them in the encoding that it was saved in.",
      cause,
    });
  }
}

export async function update(
  project: Target,
  path: string,
  edit: Edit,
  options: UpdateOptions,
): Promise<Updated> {
  const { message = `Update ${path}`, run, attempts: maxAttempts = 100, signal } = options;
  for (let attempts = 1; ; attempts++) {
    const { bytes, seq } = await readOrMissing(project, path);
    const before = bytes && decodeText(path, bytes);
    const text = (await edit(before)) ?? before;
    signal?.throwIfAborted();
    if (text === before) return { seq, text, attempts };
    const mark = bytes?.subarray(0, 3).join() === "239,187,191" ? "\ufeff" : "";
    const files = [{ path, text: mark + text, base: seq, ifUnchanged: true }];
    try {
      return { seq: (await project.commit({ message, run, files })).seq, text, attempts };
    } catch (error) {
      if (!hasCode(error, "stale-base") || attempts >= maxAttempts) throw error;
    }
    await backOff(attempts - 1, { signal });
  }
}

async function readOrMissing(project: Target, path: string): Promise<{ bytes?: Uint8Array; seq: number }> {
  try {
    return await project.read(path);
  } catch (error) {
    // A project that is missing has no head.
    if (error instanceof CairnError && error.code === "not-found" && error.head)
      return { seq: error.head.seq };
    throw error;
  }
}
