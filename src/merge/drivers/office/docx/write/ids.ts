import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { isRelationshipId } from "../../package.ts";
import { startTag } from "../../write-xml.ts";
import { type Attributes, parseXml, type XmlElement } from "../../xml.ts";
import type { Block } from "../model.ts";
import { rangeKey } from "../read/objects.ts";
import type { Version } from "../read/version.ts";
import type { Output } from "./output.ts";

const TAG_WITH_ID =
  /<(?:w:(?:[pr]Style|tblStyle|basedOn|link|next|numId|id)|wp:docPr|[\w:]+(?=[^<>]*\s(?:w:id|w14:paraId|r:\w+|o:relid)\s*=))\s(?:[^>"']|"[^"]*"|'[^']*')*>/g;
const STYLE_REFERENCE = /^w:([pr]Style|tblStyle|basedOn|link|next)$/;
const RANGE_EDGE = /^w:(\w+)(?:Start|End)$/;
const NUMBERS = /(?:\sw:id|<wp:docPr[^>]*\sid|<w:id\s+w:val)=["'](\d{1,8})["']/g;

/** Each gives the id in the output of something of any version, and brings it along if need be. */
export interface References {
  style(origin: Version, id: string | undefined): string;
  list(origin: Version, id: string | undefined): string;
  note(kind: string, origin: Version, id: string | undefined, merged?: Block): string | undefined;
}

/** Gives XML from any version the ids that it needs in the output, and brings along what they refer to. */
export class Ids {
  private readonly output: Output;
  private readonly references: References;
  private readonly used = new Set<string>();
  private readonly ranges = new Map<string, string>();
  private highest = 0;

  constructor(output: Output, references: References) {
    this.references = references;
    this.output = output;
    for (const { document } of output.carrier.storyRoots())
      for (const [, id] of document.matchAll(NUMBERS)) this.highest = Math.max(this.highest, Number(id));
    for (const [id = "", { key }] of output.carrier.comments.byId) this.ranges.set(`commentRange ${key}`, id);
    for (const [range, name] of output.carrier.rangeNames) {
      const [kind, id = ""] = range.split(" ");
      this.ranges.set(`${kind} ${name}`, id);
    }
  }

  /** `from` is an element of the part that the XML is from. `story` is the text of the note that it refers to, if merged. */
  translate(xml: string, origin: Version, from: XmlElement, part: string, story?: Block): string {
    if (origin !== this.output.carrier) this.output.usesNamespacesOf(from);
    return xml.replace(TAG_WITH_ID, (tag) => {
      const { name, attributes } = parseXml(tag.replace(/\/?>$/, "/>"));
      const changes = this.changesOf(name, attributes, origin, story);
      const fromPart = origin.partOf(from);
      if (origin !== this.output.carrier || fromPart !== part)
        for (const key of Object.keys(attributes).filter(isRelationshipId))
          changes[key] = this.output.relate(origin, fromPart, attributes[key], part);
      const isSame = Object.entries(changes).every(([key, value]) => attributes[key] === value);
      return isSame ? tag : startTag(name, { ...attributes, ...changes }, tag.endsWith("/>"));
    });
  }

  /** The id of a comment in the output. */
  ofComment(key: string): string {
    return this.ofRange(`commentRange ${key}`);
  }

  fresh(): string {
    return String(++this.highest);
  }

  private changesOf(name: string, attributes: Attributes, origin: Version, story?: Block): Attributes {
    const { output, references } = this;
    const isOwn = origin === output.carrier;
    const { "w:id": id, "w:val": value, "w14:paraId": paragraphId } = attributes;
    const kind = RANGE_EDGE.exec(name)?.[1];
    const note = /^w:(footnote|endnote|comment)Reference$/.exec(name)?.[1];
    if (STYLE_REFERENCE.test(name)) return isOwn ? {} : { "w:val": references.style(origin, value) };
    if (name === "w:numId") return { "w:val": references.list(origin, value) };
    if (name === "w:id") return { "w:val": this.unique(name, value, isOwn) };
    if (name === "wp:docPr") return { id: this.unique(name, attributes.id, isOwn) };
    if (note) return { "w:id": references.note(note, origin, id, story) };
    if (kind) return { "w:id": this.ofRange(rangeKey(kind, id, origin), isOwn ? id : undefined) };
    if (id !== undefined) return { "w:id": this.unique("revision", id, isOwn) };
    const keepsId = isOwn && this.unique("paragraph", paragraphId, true) === paragraphId;
    return paragraphId && !keepsId ? { "w14:paraId": undefined, "w14:textId": undefined } : {};
  }

  private ofRange(key: string, own?: string): string {
    return getOrInsert(this.ranges, key, () => own ?? this.fresh());
  }

  /** The carrier's own id, unless that was written already. */
  private unique(kind: string, id: string | undefined, isOwn: boolean): string {
    const key = `${kind} ${id}`;
    if (!isOwn || id === undefined || this.used.has(key)) return this.fresh();
    this.used.add(key);
    return id;
  }
}
