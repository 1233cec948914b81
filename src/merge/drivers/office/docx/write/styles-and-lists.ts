import { WholeFileClash } from "../../../../driver.ts";
import { inserting, replacing, type Splice, splice, withContent, writeElement } from "../../write-xml.ts";
import type { XmlElement } from "../../xml.ts";
import type { Format } from "../format.ts";
import type { DefinitionChanges } from "../merge/styles-and-lists.ts";
import { readSettings } from "../read/settings.ts";
import { formatOfStyle } from "../read/style-formats.ts";
import type { Version } from "../read/version.ts";
import type { Ids } from "./ids.ts";
import type { Output } from "./output.ts";
import { writeSettings } from "./settings.ts";

/** Writes the output's styles and lists: the carrier's, with the merged changes and what the other side's text needs. */
export class Definitions {
  /** The key of each list in the output, by its id. */
  readonly listKeys: Map<string, string>;
  private readonly output: Output;
  private readonly ids: Ids;
  private readonly changes: DefinitionChanges;
  private readonly styleIds = new Map<string, string>();
  private readonly listIds: Map<string, string>;
  private readonly abstractIds = new Map<XmlElement, string>();
  private readonly added = { styles: [] as string[], abstracts: [] as string[], lists: [] as string[] };

  constructor(output: Output, ids: Ids, changes: DefinitionChanges) {
    this.output = output;
    this.ids = ids;
    this.changes = changes;
    const { styles, lists } = output.carrier;
    for (const [name, { attributes }] of styles.byName)
      this.styleIds.set(name, attributes["w:styleId"] ?? "");
    this.listKeys = new Map(lists.keys);
    this.listIds = new Map([...lists.keys].map(([id, key]) => [key, id]));
  }

  /** The id in the output of another version's style, which is copied if need be. */
  styleId(origin: Version, id = ""): string {
    const style = origin.styles.get(id);
    if (!style) return id;
    const name = origin.styles.fullNameOf(style);
    const isDefault = style === origin.styles.get(undefined, style.attributes["w:type"]);
    const known =
      this.styleIds.get(name) ??
      (isDefault
        ? this.output.carrier.styles.get(undefined, style.attributes["w:type"])?.attributes["w:styleId"]
        : undefined);
    if (known !== undefined) return known;
    const taken = new Set([...this.styleIds.values()].map((one) => one.toLowerCase()));
    let fresh = id;
    for (let number = 1; taken.has(fresh.toLowerCase()); number++) fresh = id + number;
    this.styleIds.set(name, fresh);
    this.added.styles.push(
      writeElement(
        "w:style",
        { ...style.attributes, "w:styleId": fresh },
        this.translate(style.content, origin, style),
      ),
    );
    return fresh;
  }

  /** The id in the output of any version's list, which is copied if need be. */
  listId(origin: Version, id = ""): string {
    const key = origin.lists.keys.get(id);
    if (key === undefined) return origin === this.output.carrier ? id : "0";
    const known = origin === this.output.carrier ? id : this.listIds.get(key);
    if (known !== undefined) return known;
    const fresh = String(this.highest("w:numId") + this.listKeys.size + 1);
    this.listIds.set(key, fresh);
    this.listKeys.set(fresh, key);
    this.added.lists.push(this.copyList(origin, id, fresh));
    return fresh;
  }

  /** Call it last, once all text has asked for what it needs. */
  write(): void {
    const { carrier, texts } = this.output;
    const styleSplices: Splice[] = [];
    for (const [name, format] of this.changes.styles) {
      const style = carrier.styles.byName.get(name);
      if (style) styleSplices.push(replacing(style, this.restyle(style, format)));
    }
    for (const [name, origin] of this.changes.addedOrDeleted)
      if (origin) this.styleId(origin, origin.styles.byName.get(name)?.attributes["w:styleId"]);
    const listSplices = [...this.changes.lists].flatMap(([key, origin]) => {
      const [own, id] = [
        this.listIds.get(key) ?? "",
        [...origin.lists.keys].find(([, other]) => other === key)?.[0],
      ];
      const list = carrier.lists.list(own);
      return list && id && origin !== carrier ? replacing(list, this.copyList(origin, id, own)) : [];
    });
    const written = [...texts.values(), ...this.added.styles, carrier.styles.root?.document ?? ""];
    for (const [name, origin] of this.changes.addedOrDeleted) {
      const style = origin ? undefined : carrier.styles.byName.get(name);
      if (!style) continue;
      const value = `w:val="${style.attributes["w:styleId"]}"`;
      const isUsed = written.some(
        (xml) => xml.includes(`Style ${value}`) || xml.includes(`basedOn ${value}`),
      );
      if (!isUsed) styleSplices.push(replacing(style, ""));
    }
    this.patch("styles", styleSplices, this.added.styles);
    this.patch("numbering", listSplices, this.added.lists, this.added.abstracts);
  }

  /** The schema wants the definitions of lists before the lists, and those before a closing note. */
  private patch(type: string, splices: Splice[], added: string[], abstracts: string[] = []): void {
    if (splices.length + added.length === 0) return;
    const root = this.output.carrier.part(type)?.root;
    this.output.rewrite(type, () => {
      if (!root?.children.length) return [...abstracts, ...added].join("");
      const end = root.child("w:numIdMacAtCleanup")?.start ?? root.contentEnd;
      const all = [
        inserting(root.child("w:num")?.start ?? end, abstracts.join("")),
        inserting(end, added.join("")),
        ...splices,
      ];
      return splice(
        { document: root.document, start: root.contentStart, end: root.contentEnd } as XmlElement,
        all,
      );
    });
  }

  private restyle(style: XmlElement, merged: Format): string {
    const { carrier } = this.output;
    const own = formatOfStyle(carrier, style);
    const isChanged = (key: string) =>
      own.get(key) !== merged.get(key) && !(merged.settings.get(key) ?? own.settings.get(key))?.isUnstable;
    const isTaken = (key: string) =>
      isChanged(key) ||
      (own.get(key) !== merged.get(key) && merged.settings.get(key)?.origin.isConverted === false);
    if (![...own.settings.keys(), ...merged.settings.keys()].some(isTaken)) return style.source;
    const kept = readSettings(style.children, carrier).filter(({ key }) => !isTaken(key));
    const settings = [...kept, ...[...merged.settings.values()].filter(({ key }) => isTaken(key))];
    const xml = writeSettings(settings, ({ xml = "", origin }) =>
      this.translate(xml, origin, origin.styles.root as XmlElement),
    );
    return withContent(style, (style.child("w:name")?.source ?? "") + xml);
  }

  private copyList(origin: Version, id: string, fresh: string): string {
    const overrides =
      origin.lists
        .list(id)
        ?.childrenNamed("w:lvlOverride")
        .map((override) => this.copyLevel(override, origin)) ?? [];
    const abstract = writeElement("w:abstractNumId", {
      "w:val": this.copyAbstract(origin, origin.lists.abstractOf(id)),
    });
    return writeElement("w:num", { "w:numId": fresh }, abstract + overrides.join(""));
  }

  private copyAbstract(origin: Version, abstract: XmlElement | undefined): string {
    if (!abstract) return "0";
    const known = this.abstractIds.get(abstract);
    if (known) return known;
    const id = String(this.highest("w:abstractNumId") + this.abstractIds.size + 1);
    this.abstractIds.set(abstract, id);
    // Word takes two definitions with one `nsid` for the same.
    const children = abstract.children.filter(({ name }) => !/^w:(nsid|styleLink|numStyleLink)$/.test(name));
    this.added.abstracts.push(
      writeElement(
        "w:abstractNum",
        { "w:abstractNumId": id },
        children.map((child) => this.copyLevel(child, origin)).join(""),
      ),
    );
    return id;
  }

  private copyLevel(element: XmlElement, origin: Version): string {
    if (element.descendants("w:lvlPicBulletId").length > 0)
      throw new WholeFileClash(
        "Both changed it, and a list with pictures as bullets cannot be carried over.",
      );
    return this.translate(element.source, origin, element);
  }

  private highest(attribute: string): number {
    return (this.output.carrier.lists.root?.children ?? []).reduce(
      (most, { attributes }) => Math.max(most, Number(attributes[attribute] ?? 0)),
      0,
    );
  }

  private translate(xml: string, origin: Version, from: XmlElement): string {
    return this.ids.translate(xml, origin, from, this.output.pkg.main);
  }
}
