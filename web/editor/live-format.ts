import { HighlightStyle, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import { Facet, type Range } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, type ViewUpdate, type WidgetType } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { bodyStartOf } from "../../src/knowledge/pages/front-matter-fences.ts";
import { liveTables } from "./live-tables.ts";
import { Bullet, Checkbox, Picture } from "./widgets.ts";

type SyntaxNode = ReturnType<typeof syntaxTree>["topNode"];

const MAX_FRONT_MATTER = 10_000;
/** Marks that lie around words, by what they are in. */
const AROUND_WORDS = /^(\w+ (Emphasis|Strikethrough)Mark|InlineCode CodeMark)$/;
const LINE_CLASS = /^(ATXHeading[1-3]|FencedCode|Table|Blockquote|HorizontalRule)$/;

/** Gives the URL of the picture at a Markdown address, if it is one of the project's. */
export const pictureUrl = Facet.define<(address: string) => string | undefined>();

/** A stretch of marks to hide, what stands in for it, and where the cursor must be to show it again. */
interface Hidden {
  from: number;
  to: number;
  widget?: WidgetType;
  shownIn?: { from: number; to: number };
}

function hiddenIn({ state }: EditorView, node: SyntaxNode): Hidden[] {
  const { name, from, to, parent } = node;
  const textOf = ({ from, to }: { from: number; to: number }) => state.sliceDoc(from, to);
  // What starts a line counts only once its space is typed, and shows only to a cursor that is before that space.
  const lineStart = (end: number, widget?: WidgetType) =>
    state.sliceDoc(end, end + 1) === " " ? [{ from, to: end + 1, widget, shownIn: { from, to: end } }] : [];
  if (name === "QuoteMark" || (name === "HeaderMark" && parent?.name.startsWith("ATX"))) return lineStart(to);
  if (name === "ListMark" && parent?.parent?.name === "BulletList") {
    const box = node.nextSibling?.getChild("TaskMarker");
    return box ? lineStart(box.to, new Checkbox(textOf(box) !== "[ ]")) : lineStart(to, new Bullet());
  }
  if (name === "HorizontalRule") return [{ from, to, shownIn: node }];
  if (name === "Escape") return [{ from, to: from + 1, shownIn: { from, to: from + 1 } }];
  if (parent && AROUND_WORDS.test(`${parent.name} ${name}`)) return [{ from, to, shownIn: parent }];
  const address = (name === "Link" || name === "Image") && node.getChild("URL");
  const [opening, closing] = address ? node.getChildren("LinkMark") : [];
  if (!address || !opening || !closing) return [];
  if (name === "Link")
    return [opening, { from: closing.from, to }].map(({ from, to }) => ({ from, to, shownIn: node }));
  const url = state.facet(pictureUrl)[0]?.(textOf(address));
  return url ? [{ from, to, widget: new Picture(url, state.sliceDoc(opening.to, closing.from)) }] : [];
}

function decorate(view: EditorView) {
  const { state, visibleRanges, hasFocus } = view;
  const { doc, selection } = state;
  const styled: Range<Decoration>[] = [];
  const hidden: Range<Decoration>[] = [];
  const hasCursor = ({ from, to }: { from: number; to: number }) =>
    hasFocus && selection.ranges.some(({ head }) => head >= from && head <= to);
  const markLines = (from: number, to: number, name: string) => {
    for (let at = from; at <= to; at = doc.lineAt(at).to + 1)
      styled.push(Decoration.line({ class: `cm-${name}` }).range(doc.lineAt(at).from));
  };
  const bodyStart = bodyStartOf(doc.sliceString(0, MAX_FRONT_MATTER));
  if (bodyStart > 0) markLines(0, bodyStart - 1, "FrontMatter");
  for (const visible of visibleRanges) {
    syntaxTree(state).iterate({
      ...visible,
      enter({ name, from, to, node }) {
        if (from < bodyStart) return;
        if (LINE_CLASS.test(name)) markLines(Math.max(from, visible.from), Math.min(to, visible.to), name);
        const line = doc.lineAt(from);
        if (name === "ListMark" && from > line.from && !state.sliceDoc(line.from, from).trim())
          styled.push(Decoration.mark({ class: "cm-indent" }).range(line.from, from));
        for (const { from, to, widget, shownIn } of hiddenIn(view, node))
          if (to <= doc.lineAt(from).to && !(shownIn && hasCursor(shownIn)))
            hidden.push(Decoration.replace({ widget }).range(from, to));
      },
    });
  }
  return { all: Decoration.set([...styled, ...hidden], true), hidden: Decoration.set(hidden, true) };
}

const marks = ViewPlugin.define(
  (view) => ({
    found: decorate(view),
    update(update: ViewUpdate) {
      this.found = decorate(update.view);
    },
  }),
  {
    decorations: ({ found }) => found.all,
    // One press of Backspace or an arrow takes a whole bullet or picture.
    provide: (plugin) =>
      EditorView.atomicRanges.of((view) => view.plugin(plugin)?.found.hidden ?? Decoration.none),
  },
);

/** Shows Markdown's formatting as it is typed. It only changes how the text looks, never the text. */
export const liveFormat = [
  marks,
  liveTables,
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
