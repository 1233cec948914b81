import { shortened } from "../../model/clashes.ts";
import type { Clash } from "../../model/errors.ts";
import { parsePointer } from "../../model/pointer.ts";
import { SYMLINK, type Version } from "../../model/version.ts";
import { WHOLE_FILE } from "../engine/location.ts";
import type { Sides } from "../sides.ts";
import { decodeFile } from "../text/encoding.ts";
import type { Blobs } from "./blobs.ts";

/** The one clash of a file that cannot be compared part by part. Without `blobs`, versions go by their ids. */
export async function wholeFileClash(
  { base, theirs, mine }: Partial<Sides<Version>>,
  blobs?: Pick<Blobs, "read">,
): Promise<Clash> {
  const describe = async (version: Version | undefined) => {
    if (!version) return null;
    return blobs ? inWords(await blobs.read(version.oid), version) : `(version ${version.oid.slice(0, 12)})`;
  };
  const texts = { base: await describe(base), theirs: await describe(theirs), mine: await describe(mine) };
  return shortened({ where: WHOLE_FILE, ...texts });
}

/** The clash over where a file belongs. A side that has deleted it has no name for it. */
export function nameClash(base: string, theirs: string | null, mine: string): Clash {
  return { where: "the file's name", base, theirs, mine };
}

function inWords(blob: Buffer, { mode }: Version): string {
  if (mode === SYMLINK) return `(a link to ${blob})`;
  const pointer = parsePointer(blob);
  if (pointer) return `(${pointer.size} bytes, SHA-256 ${pointer.oid.slice(0, 12)})`;
  return decodeFile(blob)?.text ?? `(${blob.length} bytes)`;
}
