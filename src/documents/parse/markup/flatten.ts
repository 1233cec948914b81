import { joinLines, labelled, tableRow } from "../text.ts";
import type { Element } from "./tree.ts";

/** What an element means for plain text. One with no role is looked into and adds nothing itself. */
export type Role =
  | "hidden"
  | "block"
  | "preformatted"
  | "row"
  | "cell"
  /** Stands for this text. */
  | { text: string }
  /** Moves out of the sentence that it interrupts, to a line after its paragraph. */
  | { aside: string };

export interface Dialect {
  roleOf(element: Element): Role | undefined;
  /** What a run of characters inside an element contributes. */
  text(characters: string, parent: Element): string;
}

/** Gives one role to each of some names. */
export function roles(role: Role, names: string): [string, Role][] {
  return names.split(/\s+/).map((name) => [name, role]);
}

/** An element's text: a line for each paragraph and for each table row. */
export function flatten(element: Element, dialect: Dialect): string {
  const writer = new Writer(dialect);
  writer.writeChildren(element, false);
  writer.endLine();
  return joinLines(writer.lines);
}

class Writer {
  readonly lines: string[] = [];
  private line = "";
  private asides: string[] = [];
  private cells?: string[];

  constructor(private readonly dialect: Dialect) {}

  writeChildren(element: Element, preformatted: boolean): void {
    for (const child of element.children) {
      if (typeof child !== "string") this.write(child, preformatted);
      else this.line += preformatted ? child : this.dialect.text(child, element);
    }
  }

  endLine(preformatted = false): void {
    const line = preformatted ? this.line : this.line.replace(/ {2,}/g, " ").replaceAll("\n ", "\n").trim();
    if (line) this.lines.push(line);
    for (const aside of this.asides) this.lines.push(aside);
    this.line = "";
    this.asides = [];
  }

  private write(element: Element, preformatted: boolean): void {
    const role = this.dialect.roleOf(element);
    if (role === "hidden") return;
    if (role === undefined) this.writeChildren(element, preformatted);
    else if (role === "row") this.writeRow(element);
    else if (role === "cell" && this.cells) this.cells.push(flatten(element, this.dialect));
    else if (typeof role === "string") this.writeBlock(element, preformatted, role === "preformatted");
    else if ("text" in role) this.line += role.text;
    else this.asides.push(labelled(role.aside, flatten(element, this.dialect)));
  }

  private writeBlock(element: Element, inPreformatted: boolean, isPreformatted: boolean): void {
    this.endLine(inPreformatted);
    this.writeChildren(element, inPreformatted || isPreformatted);
    this.endLine(inPreformatted || isPreformatted);
  }

  private writeRow(element: Element): void {
    const outerCells = this.cells;
    const cells: string[] = [];
    this.cells = cells;
    this.writeBlock(element, false, false);
    this.cells = outerCells;
    this.lines.push(rowOrFrame(cells));
  }
}

/** A cell with more lines than this holds a whole passage, and its table only lays out the page. */
const MAX_CELL_LINES = 12;

/** A table row on one line, unless the table is a frame around other content. */
export function rowOrFrame(cells: string[]): string {
  const holdsTable = (cell: string) => cell.includes(" | ") && cell.includes("\n");
  const isFrame = cells.some((cell) => holdsTable(cell) || cell.split("\n").length > MAX_CELL_LINES);
  return isFrame ? joinLines(cells) : tableRow(cells);
}
