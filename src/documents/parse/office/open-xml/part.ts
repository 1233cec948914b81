import { posix } from "node:path";
import { childrenOf, type Element, findAll } from "../../markup/tree.ts";
import type { ReadContext } from "../../reading.ts";
import type { Package } from "../package.ts";

export interface Relation {
  /** The last word of the type's address, such as `slide` or `comments`. */
  type: string;
  target: string;
  isExternal: boolean;
}

/** One file in an Office package, with its references to others. The package itself is the part "". */
export class Part {
  private loaded?: Map<string | undefined, Relation>;

  constructor(
    readonly zip: Package,
    readonly name: string,
    readonly context: ReadContext,
  ) {}

  get exists(): boolean {
    return this.zip.has(this.name);
  }

  /** Its root element. */
  xml(): Element | undefined {
    return childrenOf(this.zip.xml(this.name))[0];
  }

  /** As `xml`, for a part that many others share. */
  sharedXml(): Element | undefined {
    return childrenOf(this.zip.sharedXml(this.name))[0];
  }

  file() {
    return this.zip.file(this.name);
  }

  /** By id. */
  get relations(): Map<string | undefined, Relation> {
    const list = posix.join(posix.dirname(this.name), "_rels", `${posix.basename(this.name)}.rels`);
    this.loaded ??= new Map(
      findAll(this.zip.sharedXml(list), "Relationship").map(
        ({ attributes: { Id, Type = "", Target = "", TargetMode } }) => {
          const isExternal = TargetMode === "External";
          const target = isExternal ? Target : this.zip.resolve(this.name, Target);
          return [Id, { type: posix.basename(Type), target, isExternal }];
        },
      ),
    );
    return this.loaded;
  }

  target(id: string | undefined): Part | undefined {
    const relation = this.relations.get(id);
    return relation && !relation.isExternal ? new Part(this.zip, relation.target, this.context) : undefined;
  }

  /** Where a relation leads outside the package. */
  address(id: string | undefined): string | undefined {
    const relation = this.relations.get(id);
    return relation?.isExternal && !relation.target.startsWith("#") ? relation.target : undefined;
  }

  related(...types: string[]): Part[] {
    return [...this.relations].flatMap(([id, { type }]) => (types.includes(type) && this.target(id)) || []);
  }
}
