import { groupBy } from "../../../../../collections/group-by.ts";
import type { XmlElement } from "../../xml.ts";
import { isOn, textIn } from "./elements.ts";

export interface Comment {
  /** The same in every version that has the comment, even with other words. */
  key: string;
  element: XmlElement;
  author: string;
  isResolved: boolean;
  /** The comment that it answers. */
  parent?: Comment;
}

/** A version's comments. Programs number them anew, so they are known by author, time and words. */
export class Comments {
  readonly byId = new Map<string | undefined, Comment>();

  /** `extended` has their states and threads, and `document` the text that they are on. */
  constructor(
    root: XmlElement | undefined,
    extended: XmlElement | undefined,
    document: XmlElement,
    base?: Comments,
  ) {
    const elements = root?.childrenNamed("w:comment") ?? [];
    const states = new Map(
      extended?.children.map(({ attributes }) => [attributes["w15:paraId"], attributes]),
    );
    const counts = new Map<string, number>();
    const byParagraph = new Map<string | undefined, Comment>();
    for (const element of elements) {
      const words = `${signatureOf(element)}\n${textIn(element)}`;
      counts.set(words, (counts.get(words) ?? 0) + 1);
      const paragraphId = paragraphIdOf(element);
      const comment = {
        key: `${words}\n${counts.get(words)}`,
        element,
        author: element.attributes["w:author"] ?? "",
        isResolved: isOn(states.get(paragraphId)?.["w15:done"] ?? "0"),
      };
      this.byId.set(element.attributes["w:id"], comment);
      if (paragraphId) byParagraph.set(paragraphId, comment);
    }
    for (const [id, comment] of byParagraph)
      comment.parent = byParagraph.get(states.get(id)?.["w15:paraIdParent"]);
    if (!base || this.byId.size === 0) return;
    this.recogniseReworded(base);
    // Both writers may add the same words in the same minute, each to another paragraph.
    const added = new Set([...this.missingFrom(base).values()].flat());
    for (const { attributes, parent } of added.size > 0 ? document.descendants("w:commentReference") : []) {
      const comment = this.byId.get(attributes["w:id"]);
      if (comment && added.delete(comment)) comment.key += textIn(parent?.parent ?? document);
    }
  }

  private recogniseReworded(base: Comments): void {
    const [lost, found] = [base.missingFrom(this), this.missingFrom(base)];
    for (const [signature, [fresh, second]] of found) {
      const [old, other] = lost.get(signature) ?? [];
      if (fresh && old && !second && !other) fresh.key = old.key;
    }
  }

  private missingFrom(other: Comments): Map<string, Comment[]> {
    const keys = new Set([...other.byId.values()].map(({ key }) => key));
    return groupBy(
      [...this.byId.values()].filter(({ key }) => !keys.has(key)),
      ({ element }) => signatureOf(element),
    );
  }
}

/** Replies and the state of a comment refer to it by the id of its last paragraph. */
export function paragraphIdOf(comment: XmlElement): string | undefined {
  return comment.descendants("w:p").at(-1)?.attributes["w14:paraId"];
}

/** Who wrote it, and in which minute. */
function signatureOf({ attributes }: XmlElement): string {
  return `${attributes["w:author"]} ${/^2\d{3}-.{11}/.exec(attributes["w:date"] ?? "")?.[0] ?? ""}`;
}
