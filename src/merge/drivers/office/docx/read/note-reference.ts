import type { DocumentNode } from "../merge/document-node.ts";
import { type Block, type InlineObject, plainText } from "../model.ts";

/** The reference to a footnote, an endnote or a comment, which stands for its text too. */
export function noteReference(reference: InlineObject, { block, value, source }: DocumentNode): InlineObject {
  const story = block as Block;
  const kind = story.element.name.slice(2);
  const comment =
    kind === "comment" ? story.origin.comments.byId.get(story.element.attributes["w:id"]) : undefined;
  const title = comment ? `${comment.isResolved ? "resolved " : ""}comment by ${comment.author}` : kind;

  const shown = `${title}: ${plainText(story).trim()}`;
  return {
    ...reference,
    story,
    meaning: `${title} ${value}`,
    detail: source,
    shown,
    anchor: comment ? `comment ${comment.key}` : kind,
  };
}
