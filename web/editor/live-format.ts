import { HighlightStyle, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import type { Range } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { bodyStartOf } from "../../src/knowledge/pages/front-matter-fences.ts";

const MAX_FRONT_MATTER = 10_000;
/** Marks that are hidden away from the cursor, by what they are in. */
const HIDDEN = /^(ATXHeading\d HeaderMark|\w+ (Emphasis|Strikethrough)Mark|InlineCode CodeMark)$/;
const LINE_CLASS = /^(ATXHeading[1-3]|FencedCode|Table|Blockquote)$/;

function decorate({ state, visibleRanges, hasFocus }: EditorView) {
  const found: Range<Decoration>[] = [];
  const { doc, selection } = state;
  const isEdited = (at: number) => {
    const { from, to } = doc.lineAt(at);
    return hasFocus && selection.ranges.some((range) => range.from <= to && range.to >= from);
  };
  const hide = (from: number, to: number) => {
    if (from < to && to <= doc.lineAt(from).to && !isEdited(from))
      found.push(Decoration.replace({}).range(from, to));
  };
  const markLines = (from: number, to: number, name: string) => {
    for (let at = from; at <= to; at = doc.lineAt(at).to + 1)
      found.push(Decoration.line({ class: `cm-${name}` }).range(doc.lineAt(at).from));
  };
  const bodyStart = bodyStartOf(doc.sliceString(0, MAX_FRONT_MATTER));
  if (bodyStart > 0) markLines(0, bodyStart - 1, "FrontMatter");
  for (const visible of visibleRanges) {
    syntaxTree(state).iterate({
      ...visible,
      enter({ name, from, to, node }) {
        if (from < bodyStart) return;
        if (LINE_CLASS.test(name)) markLines(Math.max(from, visible.from), Math.min(to, visible.to), name);
        if (HIDDEN.test(`${node.parent?.name} ${name}`))
          hide(from, name === "HeaderMark" && doc.sliceString(to, to + 1) === " " ? to + 1 : to);
        const [opening, closing] =
          name === "Link" && node.getChild("URL") ? node.getChildren("LinkMark") : [];
        if (opening && closing) {
          hide(opening.from, opening.to);
          hide(closing.from, to);
        }
      },
    });
  }
  return Decoration.set(found, true);
}

/** Shows Markdown's formatting as it is typed. It only changes how the text looks, never the text. */
export const liveFormat = [
  ViewPlugin.define(
    (view) => ({
      decorations: decorate(view),
      update(update: ViewUpdate) {
        this.decorations = decorate(update.view);
      },
    }),
    { decorations: ({ decorations }) => decorations },
  ),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.heading, tags.strong], fontWeight: "650" },
      { tag: tags.emphasis, fontStyle: "italic" },
      { tag: tags.strikethrough, textDecoration: "line-through" },
      { tag: tags.monospace, fontFamily: "var(--font-mono)" },
      { tag: [tags.link, tags.url], color: "var(--accent)" },
      { tag: [tags.processingInstruction, tags.quote], color: "var(--text-muted)" },
    ]),
  ),
  EditorView.editorAttributes.of({ class: "prose" }),
];
