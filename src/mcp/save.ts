import { z } from "zod";
import { across } from "../client/knowledge/across.ts";
import { bytesOf } from "../client/sdk/http/transport.ts";
import { textToEdit } from "../merge/edit/replace.ts";
import { CairnError } from "../model/errors.ts";
import { type FileChange, Message, type Receipt } from "../model/schemas/changes.ts";
import { boundedList } from "./result-size.ts";
import { localEditWarning, type Target } from "./session.ts";

/** What every tool that writes takes. */
export const WRITE_OPTIONS = {
  message: Message.optional(),
  propose: z.boolean().optional(),
  key: z
    .string()
    .regex(/^[!-~]{1,255}$/, "must be up to 255 ASCII characters, without spaces")
    .optional(),
};

/** Commits one file, with what the agent has to know afterwards. */
export async function save(
  target: Target,
  file: FileChange,
  { message, key, propose }: { message: string; key?: string; propose?: boolean },
): Promise<object> {
  await refuseLocalEdit(target, file.path);
  const run = await target.run();
  const receipt = await target.project.commit({ message, run, propose, files: [file] }, { id: key });
  // The new seq is a safe `base` only if the agent knows the file's whole text at that seq.
  // After a merge or an append it does not, and its next write would drop the others' edits.
  const knowsContent =
    (file.text ?? file.replace) !== undefined && receipt.paths.length > 0 && receipt.merged.length === 0;
  return {
    ...(knowsContent && { base: receipt.seq }),
    ...(await describeReceipt(target, { ...receipt, run }, file.path)),
  };
}

export async function refuseLocalEdit(target: Target, path: string): Promise<void> {
  const localEdit = await localEditWarning(target, path);
  if (!localEdit) return;
  throw new CairnError("conflict", `Nothing was saved. ${localEdit}`, {
    hint: "Change the file there. Or `submit` it, then read it again.",
    conflicts: [{ path, reason: "unsubmitted" }],
  });
}

export async function describeReceipt(
  target: Target,
  receipt: Receipt & { run?: string },
  own?: string,
): Promise<object> {
  const { seq, run, paths, mergedWith } = receipt;
  if (paths.length === 0) return { seq, paths, note: "There was nothing to change." };
  return {
    seq,
    run,
    ...boundedList("paths", paths),
    ...boundedList("mergedWith", mergedWith),
    ...(receipt.merged.length > 0 && { note: "It was merged with others' edits. Read it again." }),
    ...(await syncCheckout(target, own)),
  };
}

/** Brings the change into the checkout. The change is already accepted, so a failed sync is only a warning. */
async function syncCheckout({ checkout }: Target, own?: string): Promise<object> {
  if (!checkout) return {};
  const { incoming = [], warning } = await across(checkout, [], (part) => part.sync()).then(
    ({ incoming }) => ({ incoming, warning: undefined }),
    (thrown) => {
      const { incoming, message } = CairnError.from(thrown);
      return { incoming, warning: `It is saved, but the checkout needs a \`sync\`: ${message}` };
    },
  );
  const others = incoming.filter((path) => path !== own);
  return { ...boundedList("changedOnDisk", others), warning };
}

/** All of a file, with its byte order mark. */
export async function editableText({ project }: Target, path: string, at: number): Promise<string> {
  const reading = new AbortController();
  const file = await project.readStream(path, { at, signal: reading.signal });
  return textToEdit(path, file.size, async () => Buffer.from(await bytesOf(file))).catch((error) => {
    reading.abort();
    throw error;
  });
}
