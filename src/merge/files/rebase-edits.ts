import { ATTRIBUTES, joinAttributes, splitAttributes } from "../../model/attributes.ts";
import { FILE, type Version } from "../../model/version.ts";
import type { MergeOptions } from "../merge-text.ts";
import { type Blobs, type Edit, type Rebased, rebase, type Upstream } from "./rebase.ts";

/** A version of the root `.gitattributes` without the server's block. */
export async function ownAttributes(
  version: Version | undefined,
  blobs: Blobs,
): Promise<Version | undefined> {
  if (!version) return undefined;
  const { own, exceptions } = splitAttributes(await blobs.read(version.oid));
  return exceptions && own.length === 0 ? undefined : { mode: version.mode, oid: blobs.write(own) };
}

/** Puts edits on the head. The server's block of `.gitattributes` takes no part, and stays as the head has it. */
export async function rebaseEdits(
  edits: Edit[],
  upstream: Upstream,
  blobs: Blobs,
  options?: MergeOptions,
): Promise<Rebased> {
  const edit = edits.find(({ path }) => path === ATTRIBUTES);
  if (!edit) return rebase(edits, upstream, blobs, options);

  const atHead = await upstream.get(ATTRIBUTES);
  const [base, mine, theirs] = await Promise.all(
    [edit.base, edit.mine, atHead].map((side) => ownAttributes(side, blobs)),
  );
  const rebased = await rebase(
    edits.map((other) => (other === edit ? { ...edit, base, mine } : other)),
    {
      get: async (path) => (path === ATTRIBUTES ? theirs : upstream.get(path)),
      addedAndRemovedSince: (moved) => upstream.addedAndRemovedSince(moved),
    },
    blobs,
    options,
  );
  const block = atHead && splitAttributes(await blobs.read(atHead.oid));
  if (block?.exceptions && rebased.files.has(ATTRIBUTES)) {
    const result = rebased.files.get(ATTRIBUTES);
    const own = result ? await blobs.read(result.oid) : Buffer.alloc(0);
    rebased.files.set(ATTRIBUTES, {
      mode: result?.mode ?? FILE,
      oid: blobs.write(joinAttributes({ ...block, own })),
    });
  }
  return rebased;
}
