import { type EditorView, WidgetType } from "@codemirror/view";

export class Bullet extends WidgetType {
  override eq(): boolean {
    return true;
  }

  override toDOM(): HTMLElement {
    return Object.assign(document.createElement("span"), { className: "cm-bullet", textContent: "•" });
  }

  override ignoreEvent(): boolean {
    return false;
  }
}

/** Stands for the `- [ ] ` that starts an item of a checklist. */
export class Checkbox extends WidgetType {
  constructor(readonly isDone: boolean) {
    super();
  }

  override eq(other: Checkbox): boolean {
    return other.isDone === this.isDone;
  }

  override toDOM(view: EditorView): HTMLElement {
    const box = Object.assign(document.createElement("input"), {
      type: "checkbox",
      className: "cm-checkbox",
      checked: this.isDone,
      ariaLabel: "Done",
      tabIndex: -1,
    });
    box.onmousedown = (event) => event.preventDefault();
    box.onclick = () => toggleTask(view, view.posAtDOM(box));
    return box;
  }
}

/** Ticks or unticks the item on the line of `at`. */
export function toggleTask({ state, dispatch }: EditorView, at = state.selection.main.head): boolean {
  const line = state.doc.lineAt(at);
  const [, lead, tick] = /^([\s>]*(?:[-*+]|\d+[.)])\s+\[)([ xX])\]/.exec(line.text) ?? [];
  if (!lead) return false;
  const from = line.from + lead.length;
  dispatch({ changes: { from, to: from + 1, insert: tick === " " ? "x" : " " } });
  return true;
}

export class Picture extends WidgetType {
  constructor(
    readonly src: string,
    readonly alt: string,
  ) {
    super();
  }

  override eq(other: Picture): boolean {
    return other.src === this.src && other.alt === this.alt;
  }

  override toDOM(view: EditorView): HTMLElement {
    const { src, alt } = this;
    const onload = () => view.requestMeasure();
    return Object.assign(new Image(), { src, alt: alt || "Picture", className: "cm-picture", onload });
  }

  override ignoreEvent(): boolean {
    return false;
  }
}
