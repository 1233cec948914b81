import { posix } from "node:path";
import { unescape as unescapeAddress } from "node:querystring";
import { getOrInsert } from "../../../collections/get-or-insert.ts";
import type { ZipFile } from "../archive/zip.ts";
import { allText, childAt, type Element, findAll, parseXml } from "../markup/tree.ts";
import { maxUnpackedBytes, Unreadable } from "../reading.ts";

const MAX_UNPACKED_BYTES = 2 ** 30;
/** A part may be read more than once, but a file that asks for it without end is stopped. */
const MAX_READ_BYTES = 2 * MAX_UNPACKED_BYTES;

/** The parts of an Office, OpenDocument or EPUB document. Their names ignore letter case. */
export class Package {
  /** The parts that have been asked for. */
  readonly used = new Set<string>();
  /** The parts whose XML ends too early. */
  readonly cutShort = new Set<string>();
  private readonly parts = new Map<string, () => Buffer>();
  private readonly trees = new Map<string, Element>();
  private bytesRead = 0;

  static ofZip(files: ZipFile[], packedBytes: number): Package {
    const unpackedBytes = files.reduce((sum, { size }) => sum + size, 0);
    if (unpackedBytes > MAX_UNPACKED_BYTES) throw new Unreadable("failed", "The file unpacks to over 1 GiB.");
    if (unpackedBytes > maxUnpackedBytes(packedBytes)) throw Unreadable.tooLarge();
    const zip = new Package();
    for (const file of files) zip.parts.set(keyOf(file.name), () => file.content(MAX_UNPACKED_BYTES));
    return zip;
  }

  /** Word and PowerPoint can save all their parts in one XML file. */
  static ofFlatXml(root: Element): Package {
    const flat = new Package();
    for (const part of findAll(root, "part")) {
      const [key, xml] = [keyOf(part.attributes.name ?? ""), childAt(part, "xmlData")];
      flat.parts.set(key, () => Buffer.from(allText(childAt(part, "binaryData")), "base64"));
      if (xml) flat.trees.set(key, xml);
    }
    return flat;
  }

  has(part: string): boolean {
    return this.parts.has(keyOf(part));
  }

  isUsed(part: string): boolean {
    return this.used.has(keyOf(part));
  }

  /** Empty if the part is absent. */
  read(part: string): Buffer {
    const bytes = this.file(part).content();
    this.bytesRead += bytes.length;
    if (this.bytesRead > MAX_READ_BYTES) throw Unreadable.tooLarge();
    return bytes;
  }

  /** The part, still packed. */
  file(part: string): { name: string; content(): Buffer } {
    this.used.add(keyOf(part));
    return { name: posix.basename(part), content: this.parts.get(keyOf(part)) ?? (() => Buffer.alloc(0)) };
  }

  text(part: string): string {
    const bytes = this.read(part);
    const encoding =
      bytes[0] === 0xfe ? "utf-16be" : bytes[0] === 0xff || bytes[1] === 0 ? "utf-16le" : "utf-8";
    return new TextDecoder(encoding).decode(bytes);
  }

  xml(part: string): Element {
    this.used.add(keyOf(part));
    const tree = this.trees.get(keyOf(part)) ?? parseXml(this.text(part));
    if (tree.attributes.cutShort) this.cutShort.add(part);
    return tree;
  }

  /** As `xml`, for a part that many others share. */
  sharedXml(part: string): Element {
    this.used.add(keyOf(part));
    return getOrInsert(this.trees, keyOf(part), () => this.xml(part));
  }

  /** The part that an address in another part leads to. */
  resolve(from: string, address: string): string {
    const path = posix
      .resolve("/", posix.dirname(from), address.replaceAll("\\", "/").replace(/#.*/, ""))
      .slice(1);
    return this.has(path) ? path : unescapeAddress(path);
  }
}

function keyOf(name: string): string {
  return name.replace(/^\//, "").toLowerCase();
}
