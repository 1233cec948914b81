import { z } from "zod";
import { across } from "../client/knowledge/across.ts";
import { bytesOf } from "../client/sdk/http/transport.ts";
import { textToEdit } from "../merge/edit/replace.ts";
import { CairnError } from "../model/errors.ts";
import { type FileChange, Message, type Receipt } from "../model/schemas/changes.ts";
import { aside } from "./bounds.ts";
import { localEditOf, type Place } from "./session.ts";

/** What every tool that writes takes. */
export const SAVING = {
  message: Message.optional().describe("Why, for the history"),
  key: z
    .string()
    .regex(/^[!-~]{1,255}$/, "must be up to 255 ASCII characters, without spaces")
    .optional()
    .describe("Any unique id, without spaces. The same call with the same key is applied only once"),
};

/** Commits one file, with what the agent has to know afterwards. */
export async function save(
  place: Place,
  file: FileChange,
  { message, key }: { message: string; key?: string },
): Promise<object> {
  const localEdit = await localEditOf(place, file.path);
  if (localEdit) {
    throw new CairnError("conflict", `Nothing was saved. ${localEdit}`, {
      hint: "Change the file there. Or run `cairn submit`, then read it again.",
      conflicts: [{ path: file.path, reason: "unsubmitted" }],
    });
  }
  const receipt = await place.project.commit({ message, run: place.run, files: [file] }, { id: key });
  // Only then is the file at this seq what the agent takes it to be. Any other base could hide others' edits.
  const isKnown =
    (file.text ?? file.replace) !== undefined && receipt.paths.length > 0 && receipt.merged.length === 0;
  return { ...(isKnown && { base: receipt.seq }), ...(await landed(place, receipt, file.path)) };
}

export async function landed(place: Place, receipt: Receipt, own?: string): Promise<object> {
  const { seq, paths, mergedWith } = receipt;
  if (paths.length === 0) return { seq, paths, note: "There was nothing to change." };
  return {
    seq,
    run: place.run,
    ...aside("paths", paths),
    ...aside("mergedWith", mergedWith),
    ...(receipt.merged.length > 0 && { note: "It was merged with others' edits. Read it again." }),
    ...(await follow(place, own)),
  };
}

/** Brings the change to the disk. It has landed, so a sync that fails must not make it look as if it had not. */
async function follow({ checkout }: Place, own?: string): Promise<object> {
  if (!checkout) return {};
  const { incoming = [], warning } = await across(checkout, [], (part) => part.sync()).then(
    ({ incoming }) => ({ incoming, warning: undefined }),
    (thrown) => {
      const { incoming, message } = CairnError.from(thrown);
      return { incoming, warning: `It is saved, but the checkout needs \`cairn sync\`: ${message}` };
    },
  );
  const others = incoming.filter((path) => path !== own);
  return { ...aside("changedOnDisk", others), warning };
}

/** All of a file, with its byte order mark. */
export async function editableText({ project }: Place, path: string, at: number): Promise<string> {
  const reading = new AbortController();
  const file = await project.readStream(path, { at, signal: reading.signal });
  return textToEdit(path, file.size, async () => Buffer.from(await bytesOf(file))).catch((error) => {
    reading.abort();
    throw error;
  });
}
