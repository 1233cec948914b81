import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import type { Package } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";
import { Tokens } from "../tokens.ts";
import { Comments } from "./comments.ts";
import { isOn, valOf } from "./elements.ts";
import { Lists } from "./lists.ts";
import { Styles } from "./styles.ts";

export interface Part {
  name: string;
  root: XmlElement;
}

const SCRIPTS: Record<string, string> = {
  "ja-JP": "Jpan",
  "ko-KR": "Hang",
  "zh-CN": "Hans",
  "zh-TW": "Hant",
};
const STORY_PARTS = ["header", "footer", "footnotes", "endnotes", "comments"];

/** One version of a document, read so that it can be compared with the others that have the same `base`. */
export class Version {
  readonly pkg: Package;
  readonly base: Version | undefined;
  readonly tokens: Tokens;
  /** With its release. Libraries that edit a file leave this as it is. */
  readonly program: string;
  readonly isFromLibreOffice: boolean;
  /** LibreOffice has rewritten what another program wrote, so small differences from the base are not edits. */
  readonly isConverted: boolean;
  /** Otherwise no paragraph is hyphenated, whatever its format says. */
  readonly mayHyphenate: boolean;
  readonly root: XmlElement;
  /** The page setup of each section, in order. */
  readonly sections: XmlElement[];
  readonly styles: Styles;
  readonly lists: Lists;
  readonly comments: Comments;
  /** The names of bookmarks and other ranges, by their kind and id. */
  readonly rangeNames = new Map<string, string>();
  private readonly known = new Map<string, Map<object | string, unknown>>();
  private readonly partNames = new Map<XmlElement, string>();
  private readonly notes = new Map<string, XmlElement>();

  constructor(pkg: Package, base?: Version, listKeys?: Map<string, string>) {
    this.pkg = pkg;
    this.base = base;
    this.tokens = base?.tokens ?? new Tokens();
    const [properties] = pkg.related("", "extended-properties");
    this.program = (properties && pkg.xml(properties).child("Application")?.text) || "";
    this.isFromLibreOffice = /^(Libre|Collabora|Open)[_ ]?Office/.test(this.program);
    this.isConverted = this.isFromLibreOffice && base !== undefined && base.program !== this.program;
    const hyphenation = this.part("settings")?.root.child("w:autoHyphenation");
    this.mayHyphenate = hyphenation !== undefined && isOn(valOf(hyphenation));
    this.root = pkg.xml(pkg.main);
    this.sections = this.root
      .descendants("w:sectPr")
      .filter(({ parent }) => parent?.name !== "w:sectPrChange");
    for (const name of [pkg.main, ...STORY_PARTS.flatMap((type) => pkg.related(pkg.main, type))]) {
      const root = pkg.xml(name);
      this.partNames.set(root, name);
      for (const note of root.children) this.notes.set(`${note.name} ${note.attributes["w:id"]}`, note);
      for (const [, kind, tag] of root.document.matchAll(/<w:(\w+)Start\s([^>]*w:name=[^>]*)>/g)) {
        const [id, title] = ["id", "name"].map(
          (key) => new RegExp(`w:${key}=["']([^"']*)`).exec(tag as string)?.[1],
        );
        this.rangeNames.set(`${kind} ${id}`, title ?? "");
      }
    }
    this.styles = new Styles(this.part("styles")?.root, base?.styles, this.isConverted);
    this.lists = new Lists(
      this.part("numbering")?.root,
      this.styles,
      this.storyRoots(),
      base?.lists,
      listKeys,
    );
    this.comments = new Comments(
      this.part("comments")?.root,
      this.part("commentsExtended")?.root,
      this.root,
      base?.comments,
    );
  }

  /** Works out one sort of thing about a part of this version, the first time only. */
  once<T>(sort: string, of: object | string, read: () => T): T {
    const known = getOrInsert(this.known, sort, () => new Map());
    return getOrInsert(known, of, read) as T;
  }

  /** The part that the document relates to in this way. */
  part(type: string): Part | undefined {
    const [name] = this.pkg.related(this.pkg.main, type);
    return name === undefined ? undefined : { name, root: this.pkg.xml(name) };
  }

  storyRoots(): XmlElement[] {
    return [...this.partNames.keys()];
  }

  /** Whether its text or its styles have an element such as `kinsoku`. */
  uses(name: string): boolean {
    const roots = [...this.storyRoots(), this.styles.root];
    return this.once("uses", name, () => roots.some((root) => root?.document.includes(`<w:${name}`)));
  }

  /** The name of the part that holds some text. */
  partOf(element: XmlElement): string {
    let root = element;
    while (root.parent) root = root.parent;
    return this.partNames.get(root) ?? this.pkg.main;
  }

  /** A footnote, an endnote or a comment. */
  note(kind: string, id: string | undefined): XmlElement | undefined {
    return this.notes.get(`w:${kind} ${id}`);
  }

  /** The name of a font such as `minorHAnsi`. Empty if the theme has none. */
  themeFont(role: string): string {
    const [, group, script = ""] = /^(major|minor)(.*)/.exec(role) ?? [];
    const fonts = this.part("theme")?.root.child("a:themeElements", "a:fontScheme", `a:${group}Font`);
    const language = this.part("settings")?.root.child("w:themeFontLang")?.attributes["w:eastAsia"] ?? "";
    const local = fonts?.children.find(({ attributes }) => attributes.script === (SCRIPTS[language] ?? ""));
    const general = fonts?.child({ EastAsia: "a:ea", Bidi: "a:cs" }[script] ?? "a:latin");
    return ((script === "EastAsia" && local) || general)?.attributes.typeface ?? "";
  }
}
