import { posix } from "node:path";
import { unzipSync } from "fflate";
import { type Element, findAll, parseXml } from "../markup/tree.ts";
import { Unreadable } from "../reading.ts";

const MARKUP = /\.(?:xml|rels|opf)$|^mimetype$/i;
const MAX_UNPACKED_BYTES = 2 ** 30;

interface Relation {
  id: string;
  /** The last word of the type's address, such as `slide` or `comments`. */
  type: string;
  part: string;
}

/** The ZIP file around an Office, OpenDocument or EPUB document. Part names ignore letter case. */
export class Package {
  private readonly parts = new Map<string, Uint8Array>();

  /** Unpacks the markup, apart from the parts that another reader will unpack itself. */
  constructor(
    readonly bytes: Buffer,
    skipped: RegExp,
  ) {
    let unpackedBytes = 0;
    unzipSync(bytes, {
      filter: ({ originalSize }) => {
        unpackedBytes += originalSize;
        return false;
      },
    });
    if (unpackedBytes > MAX_UNPACKED_BYTES) throw new Unreadable("failed", "The file unpacks to over 1 GiB.");
    const parts = unzipSync(bytes, { filter: ({ name }) => MARKUP.test(name) && !skipped.test(name) });
    for (const [name, part] of Object.entries(parts)) this.parts.set(keyOf(name), part);
  }

  has(part: string): boolean {
    return this.parts.has(keyOf(part));
  }

  /** Empty if the part is absent. */
  text(part: string): string {
    return new TextDecoder().decode(this.parts.get(keyOf(part)));
  }

  xml(part: string): Element {
    return parseXml(this.text(part));
  }

  /** What an Office part refers to. The package's own relations are those of the part "". */
  relations(part: string): Relation[] {
    const folder = posix.dirname(part);
    const list = this.xml(posix.join(folder, "_rels", `${posix.basename(part)}.rels`));
    return findAll(list, "Relationship").map(({ attributes: { Id = "", Type = "", Target = "" } }) => ({
      id: Id,
      type: posix.basename(Type),
      part: posix.resolve("/", folder, Target).slice(1),
    }));
  }

  related(part: string, ...types: string[]): string[] {
    return this.relations(part).flatMap((relation) => (types.includes(relation.type) ? [relation.part] : []));
  }
}

function keyOf(name: string): string {
  return name.replaceAll("\\", "/").toLowerCase();
}
