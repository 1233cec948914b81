import type { Style } from "../prose/marks.ts";
import { Writer } from "../prose/writer.ts";
import type { Element } from "./tree.ts";

export type Handler = (element: Element, flow: Flow) => void;

/** What one markup language means for plain text. */
export interface Dialect {
  element: Handler;
  characters(text: string, parent: Element, flow: Flow): void;
}

/** Walks markup, and writes it in the style that holds at each place. */
export class Flow {
  constructor(
    readonly dialect: Dialect,
    readonly out = new Writer(),
    readonly style: Style = {},
  ) {}

  with(style: Style | undefined): Flow {
    return style ? new Flow(this.dialect, this.out, { ...this.style, ...style }) : this;
  }

  in(dialect: Dialect): Flow {
    return new Flow(dialect, this.out, this.style);
  }

  write(text = ""): void {
    this.out.write(text, this.style);
  }

  /** Writes text that is in no font of the document's, such as an equation. */
  writePlain(text = ""): void {
    this.out.write(text, { hidden: this.style.hidden, struck: this.style.struck });
  }

  visit(element: Element | undefined): void {
    if (element) this.dialect.element(element, this);
  }

  children(element: Element | undefined): void {
    if (!element) return;
    for (const child of element.children) {
      if (typeof child === "string") this.dialect.characters(child, element, this);
      else this.dialect.element(child, this);
    }
  }

  block(element: Element): void {
    this.out.endParagraph();
    this.children(element);
    this.out.endParagraph();
  }

  link(element: Element, address: string | undefined): void {
    const start = this.out.position();
    this.children(element);
    this.out.link(address, start);
  }

  /** An element's content, written apart from the text around it. */
  apart(
    element: Element | undefined,
    style: Style = { hidden: this.style.hidden, struck: this.style.struck },
  ): Writer {
    const flow = new Flow(this.dialect, new Writer(), style);
    flow.children(element);
    return flow.out;
  }
}

/** Handlers by name, from keys that each list some names. */
export function byName<Value = Handler>(table: Record<string, Value>): Map<string, Value> {
  return new Map(
    Object.entries(table).flatMap(([names, value]) =>
      names.split(/\s+/).map((name) => [name, value] as const),
    ),
  );
}

export const skip: Handler = () => {};
export const descend: Handler = (element, flow) => flow.children(element);
export const block: Handler = (element, flow) => flow.block(element);
export const literal =
  (text: string): Handler =>
  (_, flow) =>
    flow.write(text);
export const styled =
  (style: Style): Handler =>
  (element, flow) =>
    flow.with(style).children(element);
