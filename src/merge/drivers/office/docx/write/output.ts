import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { Copier } from "../../copy.ts";
import { declareNamespaces } from "../../namespaces.ts";
import type { Package } from "../../package.ts";
import { dropUnusedRelationships } from "../../package-rules.ts";
import { replacing, splice, withContent } from "../../write-xml.ts";
import type { XmlElement } from "../../xml.ts";
import type { Setting } from "../format.ts";
import type { PropertyChanges } from "../merge/properties.ts";
import type { DefinitionChanges } from "../merge/styles-and-lists.ts";
import type { Block } from "../model.ts";
import type { Part, Version } from "../read/version.ts";

/** What is to be written. */
export interface MergedDocument {
  body: Block;
  headers: Map<string, Block>;
  definitions: DefinitionChanges;
  properties: PropertyChanges;
}

/** The merged package while it is written. It begins as a copy of the carrier's. */
export class Output {
  readonly carrier: Version;
  readonly pkg: Package;

  /** The new text of each part. */
  readonly texts = new Map<string, string>();
  private readonly versions: Version[];
  private readonly restyled: Set<string>;
  private readonly copiers = new Map<Version, Copier>();
  /** The parts that XML came from, which declare its namespaces. */
  private readonly sources = new Set<XmlElement>();

  /** `others` are the other writer's version and the base. `restyled` has the keys of the settings that changed in styles. */
  constructor(carrier: Version, others: Version[], restyled: Set<string>) {
    this.carrier = carrier;
    this.versions = [carrier, ...others];
    this.pkg = carrier.pkg.clone();
    this.restyled = restyled;
  }

  /** LibreOffice repeats what styles give. Its own files may need that, unless it would hide an edit of a style. */
  isNeedless({ origin, key }: Setting): boolean {
    return (
      origin.isFromLibreOffice &&
      (!this.carrier.isFromLibreOffice || this.restyled.has(key.replace("pPr/rPr/", "rPr/")))
    );
  }

  usesNamespacesOf(element: XmlElement): void {
    let root = element;
    while (root.parent) root = root.parent;
    this.sources.add(root);
  }

  copier(origin: Version): Copier {
    const counterpart = (part: string) => (origin === this.carrier ? part : undefined);
    return getOrInsert(this.copiers, origin, () => new Copier(origin.pkg, this.pkg, counterpart));
  }

  /** Gives a part of the output a relationship like one of another version, and returns its id. */
  relate(origin: Version, fromPart: string, id: string | undefined, part: string): string {
    const relationship = origin.pkg.relationship(fromPart, id);
    return relationship ? this.copier(origin).relationship(relationship, part) : "";
  }

  /** The first version's part of a type, starting with the carrier. */
  modelOf(type: string): (Part & { origin: Version }) | undefined {
    const origin = this.versions.find((version) => version.part(type));
    return origin && { ...(origin.part(type) as Part), origin };
  }

  /** Gives the document's only part of a type new content, and adds the part if the carrier has none. */
  rewrite(type: string, content: (part: string, origin: Version) => string): void {
    const { origin, ...model } = this.modelOf(type) as Part & { origin: Version };
    const name = origin === this.carrier ? model.name : this.addPartLike(model, origin).name;
    this.setContent(name, model.root, content(name, origin));
  }

  /** Adds an empty part to the document, of the kind of one in another version. */
  addPartLike(model: Part, origin: Version): { name: string; id: string } {
    const name = this.pkg.freshName(model.name);
    const typeUri = origin.pkg.relationships(origin.pkg.main).find(({ target }) => target === model.name)
      ?.typeUri as string;
    this.pkg.set(name, "", origin.pkg.contentType(model.name));
    return { name, id: this.pkg.relate(this.pkg.main, typeUri, name) };
  }

  setContent(part: string, element: XmlElement, content: string): void {
    this.texts.set(part, splice(element.document, [replacing(element, withContent(element, content))]));
  }

  finish(): Package {
    const { pkg, carrier } = this;
    const sources = [...this.sources].map(({ document }) => document);
    for (const [name, text] of this.texts) {
      if (carrier.pkg.has(name) && carrier.pkg.text(name) === text) continue;
      pkg.set(name, declareNamespaces(text, ...sources));
      dropUnusedRelationships(pkg, name, carrier.pkg);
    }
    return pkg;
  }
}
