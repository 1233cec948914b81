import { replacing, settingAttributes, splice, withContent, writeElement } from "../../write-xml.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { blockNode } from "../merge/nodes.ts";
import type { Block } from "../model.ts";
import { storyOf } from "../read/blocks.ts";
import { type Comment, paragraphIdOf } from "../read/comments.ts";
import type { Version } from "../read/version.ts";
import { BlockWriter } from "./blocks.ts";
import type { Ids } from "./ids.ts";
import type { Output } from "./output.ts";

const NOTE_KINDS = ["footnote", "endnote"];
/** These parts say more about comments, by the id of a paragraph. */
const COMMENT_STATES = "commentsExtended";

/** Gathers the footnotes, endnotes and comments that the written text refers to, and writes their parts. */
export class Notes {
  private readonly output: Output;
  private readonly ids: Ids;
  private readonly notes = new Map<string, Block[]>(NOTE_KINDS.map((kind) => [kind, []]));
  private readonly comments = new Map<string, Comment & { story: Block }>();

  constructor(output: Output, ids: Ids) {
    this.output = output;
    this.ids = ids;
  }

  /** The id by which to refer to a note of some version. Notes are numbered in order, as LibreOffice needs. */
  refer(kind: string, origin: Version, id: string | undefined, merged?: Block): string | undefined {
    const element = origin.note(kind, id);
    if (!element) return origin === this.output.carrier ? id : this.ids.fresh();
    const story = merged ?? storyOf(origin, element);
    const comment = kind === "comment" && origin.comments.byId.get(id);
    if (!comment) return String(this.firstId(kind) + (this.notes.get(kind) as Block[]).push(story) - 1);
    this.comments.set(comment.key, { ...comment, story });
    return this.ids.ofComment(comment.key);
  }

  write(): void {
    for (const kind of NOTE_KINDS) this.writeNotes(kind);
    this.writeComments();
  }

  private firstId(kind: string): number {
    return Math.max(0, ...this.separators(kind).map(({ attributes }) => Number(attributes["w:id"]))) + 1;
  }

  /** The lines above the notes, which are kept among them. */
  private separators(kind: string): XmlElement[] {
    const model = this.output.modelOf(`${kind}s`);
    if (!model) return [];
    return model.origin.once("separators", model.root, () =>
      model.root.children.filter(({ attributes }) => (attributes["w:type"] ?? "normal") !== "normal"),
    );
  }

  private writeNotes(kind: string): void {
    const stories = this.notes.get(kind) as Block[];
    if (stories.length === 0 && !this.output.carrier.part(`${kind}s`)) return;
    this.output.rewrite(`${kind}s`, (part, model) => {
      const separators = this.separators(kind).map((note) =>
        withContent(note, this.ids.translate(note.content, model, note, part)),
      );
      const first = this.firstId(kind);
      return [
        ...separators,
        ...stories.map((story, at) => this.withId(story, String(first + at), part)),
      ].join("");
    });
  }

  private withId(story: Block, id: string, part: string): string {
    const content = new BlockWriter(this.output, this.ids, part).story(story);
    const { element } = story;
    if (element.attributes["w:id"] === id && story.origin === this.output.carrier)
      return withContent(element, content);
    return writeElement(element.name, { ...element.attributes, "w:id": id }, content);
  }

  private writeComments(): void {
    const [{ carrier }, ids] = [this.output, this.ids];
    if (this.comments.size === 0 && !carrier.part("comments")) return;
    const own = new Map([...carrier.comments.byId.values()].map((comment) => [comment.key, comment]));
    const all = [...this.comments.values()];
    const parents = new Set(all.flatMap(({ parent }) => parent?.key ?? []));
    const taken = new Set(
      carrier.storyRoots().flatMap(({ document }) => document.match(/(?<=paraId=")\w+/g) ?? []),
    );
    const paragraphIds = new Map<string, string>();
    const parentOf = (comment: Comment) => (comment.parent ?? own.get(comment.key)?.parent)?.key;
    this.output.rewrite("comments", (part) =>
      all
        .map((comment) => {
          const mine = own.get(comment.key);
          const ownStory = mine && storyOf(carrier, mine.element);
          const story =
            ownStory && blockNode(ownStory).value === blockNode(comment.story).value
              ? ownStory
              : comment.story;
          const xml = this.withId(story, ids.ofComment(comment.key), part);
          const ownId = mine && paragraphIdOf(mine.element);
          let id = ownId;
          if (!id && !comment.isResolved && !comment.parent && !parents.has(comment.key)) return xml;
          while (!id || (taken.has(id) && id !== ownId))
            id = Number(ids.fresh()).toString(16).toUpperCase().padStart(8, "0");
          paragraphIds.set(comment.key, id);
          const last = parseXml(xml).descendants("w:p").at(-1);
          return last && last.attributes["w14:paraId"] !== id
            ? splice(xml, [settingAttributes(last, { "w14:paraId": id })])
            : xml;
        })
        .join(""),
    );
    const states = all.flatMap((comment) => {
      const id = paragraphIds.get(comment.key);
      const attributes = {
        "w15:paraId": id,
        "w15:paraIdParent": paragraphIds.get(parentOf(comment) ?? ""),
        "w15:done": comment.isResolved ? "1" : "0",
      };
      return id ? writeElement("w15:commentEx", attributes) : [];
    });
    if (this.output.modelOf(COMMENT_STATES) && (states.length > 0 || carrier.part(COMMENT_STATES)))
      this.output.rewrite(COMMENT_STATES, () => states.join(""));
    this.forgetDeleted(new Set(paragraphIds.values()));
  }

  /** Word keeps lasting ids and exact times of comments in two more parts. */
  private forgetDeleted(paragraphIds: Set<string | undefined>): void {
    const { carrier, pkg } = this.output;
    const attributeOf = ({ attributes }: XmlElement, name: string) =>
      Object.entries(attributes).find(([key]) => key.endsWith(name))?.[1];
    const gone =
      carrier
        .part("commentsIds")
        ?.root.children.filter((entry) => !paragraphIds.has(attributeOf(entry, ":paraId"))) ?? [];
    if (gone.length === 0) return;
    const lastingIds = new Set(gone.map((entry) => attributeOf(entry, ":durableId")));
    for (const type of ["commentsIds", "commentsExtensible"]) {
      const part = carrier.part(type);
      if (!part) continue;
      const splices = part.root.children
        .filter((entry) => lastingIds.has(attributeOf(entry, ":durableId")))
        .map((entry) => replacing(entry, ""));
      pkg.set(part.name, splice(part.root.document, splices));
    }
  }
}
