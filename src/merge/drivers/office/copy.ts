import { isRelationshipId, type Package, type Relationship } from "./package.ts";
import { type Splice, splice, startTag } from "./write-xml.ts";
import { scanXml } from "./xml.ts";

/** Copies parts, and pieces of XML, from one package into another with all that they refer to. Each part is copied once. */
export class Copier {
  readonly #from: Package;
  readonly #to: Package;
  readonly #counterpart: (part: string) => string | undefined;
  readonly #copies = new Map<string, string>();

  /** `counterpart` names the part of `to` that stands for one of `from`, such as a layout. Such a part is not copied. */
  constructor(
    from: Package,
    to: Package,
    counterpart: (part: string) => string | undefined = () => undefined,
  ) {
    this.#from = from;
    this.#to = to;
    this.#counterpart = counterpart;
  }

  /** Returns the part's name in `to`. A copy keeps its bytes, and so the ids of its relationships. */
  part(name: string): string {
    const known = this.#copies.get(name) ?? this.#counterpart(name);
    if (known) return known;
    const copy = this.#to.freshName(name);
    this.#copies.set(name, copy);
    this.#to.set(copy, this.#from.bytes(name), this.#from.contentType(name));
    for (const relationship of this.#from.relationships(name))
      this.relationship(relationship, copy, relationship.id);
    return copy;
  }

  /** Gives `toPart` a relationship like this one of `from`, and returns its id. */
  relationship({ typeUri, target, isExternal }: Relationship, toPart: string, id?: string): string {
    return this.#to.relate(toPart, typeUri, isExternal ? target : this.part(target), { isExternal, id });
  }

  /** Returns XML from `fromPart` with the ids that it needs in `toPart`. Call `declareNamespaces` on the finished part. */
  xml(xml: string, fromPart: string, toPart: string): string {
    const splices: Splice[] = [];
    scanXml(xml, {
      open: (name, attributes, start, end) => {
        const keys = Object.keys(attributes).filter(isRelationshipId);
        for (const key of keys) {
          const relationship = this.#from.relationship(fromPart, attributes[key]);
          attributes[key] = relationship ? this.relationship(relationship, toPart) : "";
        }
        if (keys.length > 0)
          splices.push({ start, end, text: startTag(name, attributes, xml[end - 2] === "/") });
      },
      close() {},
    });
    return splice(xml, splices);
  }
}
