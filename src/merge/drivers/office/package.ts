import { posix } from "node:path";
import { extensionOf } from "../../../model/paths.ts";
import { Unreadable } from "../../driver.ts";
import { damaged, inMib, MAX_ELEMENTS, MAX_XML_BYTES, tooLarge } from "./limits.ts";
import { NAMESPACES, withUsualPrefixes } from "./namespaces.ts";
import { replacing, splice, withContent, writeElement, XML_DECLARATION } from "./write-xml.ts";
import { parseXml, type XmlElement } from "./xml.ts";
import { pack, readZip, unpack, writeZip, type ZipEntry } from "./zip.ts";

export interface Relationship {
  id: string;
  /** The last word of `typeUri`, such as `slide` or `image`. */
  type: string;
  typeUri: string;
  /** The name of a part, or an address if it is external. */
  target: string;
  isExternal: boolean;
}

/** A part never changes, so copies of a package share it. All but its name is filled in when first needed. */
interface Part {
  name: string;
  entry?: ZipEntry;
  /** What was set in place of an entry. */
  content?: string | Buffer;
  text?: string;
  xml?: XmlElement;
  relationships?: Relationship[];
}

const CONTENT_TYPES = "[Content_Types].xml";
const RELATIONSHIPS_TYPE = "application/vnd.openxmlformats-package.relationships+xml";
const NO_RELATIONSHIPS = `${XML_DECLARATION}<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"></Relationships>`;

/**
 * The parts of an Office file, named as in `xl/workbook.xml`, in any letter case. The package itself is the part "".
 * Parts are unpacked when they are read, and those that are not set are saved byte for byte. Throws `Unreadable`.
 */
export class Package {
  readonly #parts: Map<string, Part>;
  /** Content types by extension, and by a part's name with a slash before it. */
  readonly #types: Map<string, string>;
  #hasNewTypes = false;
  readonly #allowance = { elements: MAX_ELEMENTS };

  private constructor(parts: Map<string, Part>, types: Map<string, string>) {
    this.#parts = parts;
    this.#types = types;
  }

  static open(bytes: Buffer): Package {
    const entries = readZip(bytes);
    const parts = new Map(entries.map((entry) => [keyOf(entry.name), { name: entry.name, entry }]));
    if (parts.size < entries.length) throw damaged("two of its parts have one name");
    const pkg = new Package(parts, new Map());
    for (const { attributes } of pkg.xml(CONTENT_TYPES).children)
      pkg.#types.set(keyOf(attributes.PartName ?? attributes.Extension ?? ""), attributes.ContentType ?? "");
    if (pkg.relationships("").some(({ typeUri }) => typeUri.includes("/digital-signature/")))
      throw new Unreadable("is signed, and a merge would break the signature");
    return pkg;
  }

  /** A package to change, which leaves this one as it is. */
  clone(): Package {
    const copy = new Package(new Map(this.#parts), new Map(this.#types));
    copy.#hasNewTypes = this.#hasNewTypes;
    return copy;
  }

  /** The workbook, document or presentation. */
  get main(): string {
    const [main] = this.related("", "officeDocument");
    if (!main) throw damaged("it has no main part");
    return main;
  }

  /** Without the content types and the lists of relationships. */
  names(): string[] {
    const names = [...this.#parts.values()].map(({ name }) => name);
    return names.filter((name) => keyOf(name) !== keyOf(CONTENT_TYPES) && extensionOf(name) !== "rels");
  }

  has(name: string): boolean {
    return this.#parts.has(keyOf(name));
  }

  contentType(name: string): string | undefined {
    return this.#types.get(`/${keyOf(name)}`) ?? this.#types.get(extensionOf(name));
  }

  /** Pictures, and the legacy drawings that Office writes malformed, count as bytes. */
  isXml(name: string): boolean {
    return /^(application|text)\/(.*\+)?xml$/.test(this.contentType(name) ?? "");
  }

  /** How much XML the stored parts unpack to. */
  get xmlBytes(): number {
    return this.names().reduce(
      (sum, name) => sum + ((this.isXml(name) && this.#part(name).entry?.size) || 0),
      0,
    );
  }

  bytes(name: string): Buffer {
    const { entry, content } = this.#part(name);
    return entry ? unpack(entry) : Buffer.from(content as string);
  }

  /** Tells without unpacking that a part is stored alike in both. False does not mean that they differ. */
  hasSameBytes(name: string, other: Package, otherName = name): boolean {
    if (!this.has(name) || !other.has(otherName)) return false;
    const [a, b] = [this.#part(name).entry, other.#part(otherName).entry];
    if (a && b && (a.crc !== b.crc || a.size !== b.size)) return false;
    if (a && b && Buffer.compare(a.packed, b.packed) === 0) return true;
    return this.bytes(name).equals(other.bytes(otherName));
  }

  /** The XML of a part, with the usual prefix for each namespace. */
  text(name: string): string {
    const part = this.#part(name);
    if ((part.entry?.size ?? 0) > MAX_XML_BYTES) throw tooLarge(`${name} has over ${inMib(MAX_XML_BYTES)}`);
    part.text ??= withUsualPrefixes(decode(name, this.bytes(name)));
    return part.text;
  }

  /** The root of `text`. */
  xml(name: string): XmlElement {
    const part = this.#part(name);
    part.xml ??= parseXml(this.text(name), this.#allowance);
    return part.xml;
  }

  /** Replaces a part, or adds one, which needs a content type. */
  set(name: string, content: string | Buffer, contentType?: string): void {
    const stored = this.#parts.get(keyOf(name));
    if (stored?.text === content) return;
    const text = typeof content === "string" ? content : undefined;
    this.#parts.set(keyOf(name), { name: stored?.name ?? name, content, text });
    if (!contentType || contentType === this.contentType(name)) return;
    const isDefault = !/\/xml|\+xml/.test(contentType) && !this.#types.has(extensionOf(name));
    this.#types.set((isDefault && extensionOf(name)) || `/${keyOf(name)}`, contentType);
    this.#hasNewTypes = true;
  }

  /** Also removes its own relationships, but not those that lead to it. */
  remove(name: string): void {
    for (const key of [name, relationshipsPart(name)].map(keyOf)) {
      this.#parts.delete(key);
      if (this.#types.delete(`/${key}`)) this.#hasNewTypes = true;
    }
  }

  /** The name itself if it is free, or else the same with another number. */
  freshName(like: string): string {
    let name = like;
    for (let number = 1; this.has(name); number++) name = like.replace(/\d*(\.[^./]*)?$/, `${number}$1`);
    return name;
  }

  relationships(name: string): Relationship[] {
    const list = this.#parts.get(keyOf(relationshipsPart(name)));
    if (!list) return [];
    list.relationships ??= this.xml(list.name).children.map(({ attributes }) => {
      const { Id: id = "", Type: typeUri = "", Target = "", TargetMode } = attributes;
      const isExternal = TargetMode === "External" || Target.startsWith("#");
      const path = posix.resolve("/", posix.dirname(name), Target).slice(1);
      const target = isExternal ? Target : (this.#parts.get(keyOf(path))?.name ?? path);
      return { id, type: posix.basename(typeUri), typeUri, target, isExternal };
    });
    return list.relationships;
  }

  relationship(name: string, id: string | undefined): Relationship | undefined {
    return this.relationships(name).find((relationship) => relationship.id === id);
  }

  /** The parts of one type that a part refers to, and that exist. */
  related(name: string, type: string): string[] {
    return this.relationships(name)
      .filter((found) => found.type === type && !found.isExternal && this.has(found.target))
      .map(({ target }) => target);
  }

  /** Returns the id of such a relationship, adding it if need be. `type` is a whole URI, or the last word of a standard one. */
  relate(name: string, type: string, target: string, { isExternal = false, id = "" } = {}): string {
    const typeUri = type.includes("/") ? type : `${NAMESPACES.r}/${type}`;
    const existing = this.relationships(name);
    const same = existing.find((found) => found.typeUri === typeUri && found.target === target);
    if (same && !id) return same.id;
    const isTaken = () => existing.some((found) => found.id === id);
    for (let number = existing.length + 1; !id || isTaken(); number++) id = `rId${number}`;
    const Target = isExternal ? target : posix.relative(posix.dirname(`/${name}`), `/${target}`);
    const TargetMode = isExternal ? "External" : undefined;
    const added = writeElement("Relationship", { Id: id, Type: typeUri, Target, TargetMode });
    const list = relationshipsPart(name);
    // A sheet may gain thousands of links, so the list is not parsed again for each.
    const text = existing.length > 0 ? this.text(list) : NO_RELATIONSHIPS;
    const end = text.lastIndexOf("</Relationships");
    this.set(list, text.slice(0, end) + added + text.slice(end), RELATIONSHIPS_TYPE);
    const relationship = { id, type: posix.basename(typeUri), typeUri, target, isExternal };
    this.#part(list).relationships = [...existing, relationship];
    return id;
  }

  unrelate(name: string, isUnwanted: (relationship: Relationship) => boolean): void {
    const unwanted = this.relationships(name).map(isUnwanted);
    if (!unwanted.includes(true)) return;
    const { document, children } = this.xml(relationshipsPart(name));
    const splices = children.filter((_, at) => unwanted[at]).map((child) => replacing(child, ""));
    this.set(relationshipsPart(name), splice(document, splices));
  }

  save(): Buffer {
    if (this.#hasNewTypes) this.set(CONTENT_TYPES, this.#writeTypes());
    return writeZip(
      [...this.#parts.values()].map(({ name, entry }) => entry ?? pack(name, this.bytes(name))),
    );
  }

  #writeTypes(): string {
    const [defaults, overrides]: [string[], string[]] = [[], []];
    for (const [key, ContentType] of this.#types) {
      const part = this.#parts.get(key.slice(1));
      if (!key.startsWith("/")) defaults.push(writeElement("Default", { Extension: key, ContentType }));
      else if (part) overrides.push(writeElement("Override", { PartName: `/${part.name}`, ContentType }));
    }
    return XML_DECLARATION + withContent(this.xml(CONTENT_TYPES), [...defaults, ...overrides].join(""));
  }

  #part(name: string): Part {
    const part = this.#parts.get(keyOf(name));
    if (!part) throw damaged(`it lacks the part ${name}`);
    return part;
  }
}

/** Whether an attribute of this name holds the id of a relationship. */
export function isRelationshipId(attribute: string): boolean {
  return attribute.startsWith("r:") || attribute === "o:relid";
}

function relationshipsPart(name: string): string {
  return posix.join(posix.dirname(name), "_rels", `${posix.basename(name)}.rels`);
}

function keyOf(name: string): string {
  return name.toLowerCase().replaceAll("%20", " ");
}

/** The text is declared as UTF-8, which is how it would be saved. */
function decode(name: string, bytes: Buffer): string {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return encoding === "utf-8" ? text : text.replace(/^<\?xml[^>]*>\s*/, XML_DECLARATION);
  } catch (cause) {
    throw damaged(`${name} is not in Unicode`, cause);
  }
}
