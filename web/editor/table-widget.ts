import { redo, undo } from "@codemirror/commands";
import { type EditorView, WidgetType } from "@codemirror/view";
import { changesBetween } from "./combine.ts";
import {
  onOneLine,
  readTable,
  withCell,
  withColumnAfter,
  withoutColumn,
  withoutRow,
  withRowAfter,
} from "./markdown-table.ts";

type Place = [row: number, column: number];

const TOOLS: Record<string, (table: string, place: Place) => [string, Place]> = {
  "Add row": (table, [row]) => [withRowAfter(table, row), [row + 1, 0]],
  "Add column": (table, [, column]) => [withColumnAfter(table, column), [0, column + 1]],
  "Delete row": (table, [row, column]) => [withoutRow(table, row), [row, column]],
  "Delete column": (table, [row, column]) => [withoutColumn(table, column), [row, column]],
};

const forms = new WeakMap<Element, TableForm>();

/** Shows a Markdown table as cells to type in. */
export class TableWidget extends WidgetType {
  constructor(readonly source: string) {
    super();
  }

  override eq(other: TableWidget): boolean {
    return other.source === this.source;
  }

  override toDOM(view: EditorView): HTMLElement {
    const form = new TableForm(view);
    forms.set(form.dom, form);
    form.show(this.source);
    return form.dom;
  }

  /** The same elements are kept, so that the cell that is being typed in keeps the focus. */
  override updateDOM(dom: HTMLElement): boolean {
    forms.get(dom)?.show(this.source);
    return true;
  }
}

/** Puts the cursor in a row of the table that starts at `from`. False if that table is not shown as cells. */
export function focusTable(view: EditorView, from: number, row: number): boolean {
  const dom = [...view.contentDOM.querySelectorAll(".cm-table")].find((dom) => view.posAtDOM(dom) === from);
  if (dom) forms.get(dom)?.focus([row, 0]);
  return dom !== undefined;
}

class TableForm {
  readonly dom = Object.assign(document.createElement("div"), { className: "cm-table" });
  private readonly table = document.createElement("table");
  private source = "";
  private place: Place = [0, 0];

  constructor(private readonly view: EditorView) {
    const tools = Object.entries(TOOLS).map(([textContent, edit]) =>
      Object.assign(document.createElement("button"), {
        textContent,
        className: "button ghost",
        // Safari gives a clicked button no focus, and the buttons show only while the table has it.
        onmousedown: (event: Event) => event.preventDefault(),
        onclick: () => this.write(...edit(this.source, this.place)),
      }),
    );
    this.dom.append(this.table, ...tools);
  }

  show(source: string): void {
    this.source = source;
    const rows = readTable(source);
    while (this.table.rows.length > rows.length) this.table.deleteRow(-1);
    for (const [row, values] of rows.entries()) {
      const line = this.table.rows[row] ?? this.table.insertRow();
      while (line.cells.length > values.length) line.deleteCell(-1);
      for (const [column, value] of values.entries()) {
        const cell = line.cells[column] ?? this.addCell(line, [row, column]);
        const input = cell.firstChild as HTMLTextAreaElement;
        // Spaces at a cell's edges are not stored, but one may have just been typed.
        if (onOneLine(input.value) !== value) input.value = value;
        cell.dataset.text = input.value;
      }
    }
  }

  /** A place past the last row or column stands for the last. */
  focus([row, column]: Place): void {
    const { cells } = this.table.rows[Math.min(row, this.table.rows.length - 1)] as HTMLTableRowElement;
    cells[Math.min(column, cells.length - 1)]?.querySelector("textarea")?.focus();
  }

  private addCell(line: HTMLTableRowElement, place: Place): HTMLTableCellElement {
    const input = document.createElement("textarea");
    input.ariaLabel = `Row ${place[0] + 1}, column ${place[1] + 1}`;
    input.onfocus = () => {
      this.place = place;
    };
    input.oninput = () => this.write(withCell(this.source, ...place, input.value));
    input.onkeydown = (event) => {
      if (!event.isComposing && this.handleKey(event)) event.preventDefault();
    };
    const cell = line.insertCell();
    cell.append(input);
    return cell;
  }

  private handleKey({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): boolean {
    const [row, column] = this.place;
    const rows = readTable(this.source);
    const isLast = row === rows.length - 1;
    if ((ctrlKey || metaKey) && /^[yz]$/i.test(key)) (shiftKey || /y/i.test(key) ? redo : undo)(this.view);
    else if (key === "Enter" && isLast && rows[row]?.some(Boolean))
      this.write(withRowAfter(this.source, row), [row + 1, 0]);
    else if (key === "Escape" || (isLast && (key === "Enter" || key === "ArrowDown"))) this.leaveBelow();
    else if (key === "Enter" || key === "ArrowDown") this.focus([row + 1, column]);
    else if (key === "ArrowUp" && row > 0) this.focus([row - 1, column]);
    else if (key === "ArrowUp") this.leaveTo(Math.max(this.view.posAtDOM(this.dom) - 1, 0));
    else return false;
    return true;
  }

  private write(source: string, place?: Place): void {
    const start = this.view.posAtDOM(this.dom);
    const changes: { from: number; to: number; insert: string }[] = [];
    changesBetween(this.source, source).iterChanges((from, to, _from, _to, text) =>
      changes.push({ from: start + from, to: start + to, insert: text.toString() }),
    );
    this.view.dispatch({ changes, userEvent: place ? "input" : "input.type" });
    if (source === "") this.leaveTo(start);
    else if (place) this.focus(place);
  }

  private leaveBelow(): void {
    const end = this.view.posAtDOM(this.dom) + this.source.length;
    if (end === this.view.state.doc.length) this.view.dispatch({ changes: { from: end, insert: "\n" } });
    this.leaveTo(end + 1);
  }

  private leaveTo(anchor: number): void {
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.view.focus();
  }
}
