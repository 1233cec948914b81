import { isUtf8 } from "node:buffer";
import { isBinary } from "../../model/content.ts";
import { CairnError } from "../../model/errors.ts";
import { cannotEdit, checkedReplacement, NOT_UTF8, type Replacement } from "../edit/replace.ts";
import { MAX_ENGINE_BYTES, MAX_ENGINE_MIB } from "./limits.ts";

/** Past this many places, the pieces are joined: each would cost more than the bytes between them. */
const MAX_PIECES = 20_000;

/** As `replaceExact`, for the bytes of a long text. The result is in pieces, most of them views of `bytes`. */
export function replaceLarge(path: string, bytes: Buffer, replacement: Replacement): Buffer[] {
  if (!isUtf8(bytes) || isBinary(bytes)) throw cannotEdit(path, NOT_UTF8);
  const found = checkedReplacement(bytes.toString(), replacement);
  const [old, fresh] = [Buffer.from(found.old), Buffer.from(found.fresh)];
  const places: number[] = [];
  for (let at = bytes.indexOf(old); at >= 0; at = bytes.indexOf(old, at + old.length)) places.push(at);
  const size = bytes.length + places.length * (fresh.length - old.length);
  const isDense = 2 * places.length > MAX_PIECES;
  if (isDense ? size > MAX_ENGINE_BYTES : places.length * fresh.length > MAX_ENGINE_BYTES)
    throw new CairnError("invalid", `The edit would rewrite over ${MAX_ENGINE_MIB} MiB.`, {
      hint: "Replace less, or change the file in a checkout.",
    });
  if (isDense) return [Buffer.from(bytes.toString().replaceAll(found.old, () => found.fresh))];
  let done = 0;
  const pieces = places.flatMap((at) => {
    const kept = bytes.subarray(done, at);
    done = at + old.length;
    return [kept, fresh];
  });
  return [...pieces, bytes.subarray(done)];
}
