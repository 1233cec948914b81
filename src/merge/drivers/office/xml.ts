import { Parser } from "htmlparser2";
import { damaged, MAX_DEPTH, MAX_ELEMENTS, tooLarge } from "./limits.ts";

export type Attributes = Record<string, string | undefined>;

/** Offsets are those of the tag, from its `<` to just past its `>`. An empty element closes with no length at its end. */
export interface XmlHandler {
  open(name: string, attributes: Attributes, start: number, end: number): void;
  close(name: string, start: number, end: number): void;
  /** Decoded. One stretch of text may come in several calls. */
  text?(text: string): void;
}

/** Reads XML without building a tree, for parts that are too large for one. Throws `Unreadable` if tags do not nest. */
export function scanXml(xml: string, handler: XmlHandler): void {
  let position = 0;
  let depth = 0;
  let isEmptyElement = false;
  const malformed = () => damaged(`its XML is malformed near ${JSON.stringify(xml.substr(position, 40))}`);
  /** Moves past the markup that was just read. The parser skips a stray tag, which then lies in between. */
  const advance = () => {
    const start = xml.indexOf("<", position);
    if (start < 0 || start < parser.startIndex - 1) throw malformed();
    position = xml.indexOf(">", parser.endIndex) + 1;
    return start;
  };
  const skip = () => {
    position = xml.indexOf(">", parser.endIndex) + 1;
  };
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        if (++depth > MAX_DEPTH) throw tooLarge(`its XML is nested over ${MAX_DEPTH} deep`);
        const start = advance();
        isEmptyElement = xml[position - 2] === "/";
        handler.open(name, attributes, start, position);
      },
      onclosetag(name, isImplied) {
        if (isImplied && !isEmptyElement) throw malformed();
        const start = isEmptyElement ? position : advance();
        isEmptyElement = false;
        depth--;
        handler.close(name, start, position);
      },
      ontext: handler.text?.bind(handler),
      oncomment: skip,
      oncdataend: skip,
      onprocessinginstruction(name) {
        if (name.startsWith("!")) throw damaged("its XML has a document type, which Office does not allow");
        skip();
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
}

/** An element, with its place in the text of its part. */
export class XmlElement {
  readonly name: string;
  readonly attributes: Attributes;
  readonly parent: XmlElement | undefined;
  readonly children: XmlElement[] = [];
  /** The decoded text directly inside it. */
  text = "";
  /** The whole text that the offsets count in. */
  readonly document: string;
  readonly start: number;
  readonly contentStart: number;
  contentEnd = 0;
  end = 0;

  constructor(
    name: string,
    attributes: Attributes,
    parent: XmlElement | undefined,
    document: string,
    start: number,
    contentStart: number,
  ) {
    this.name = name;
    this.attributes = attributes;
    this.parent = parent;
    this.document = document;
    this.start = start;
    this.contentStart = contentStart;
  }

  get source(): string {
    return this.document.slice(this.start, this.end);
  }

  /** The source between its tags. */
  get content(): string {
    return this.document.slice(this.contentStart, this.contentEnd);
  }

  /** Follows a path of names, each time to the first such child. */
  child(...path: string[]): XmlElement | undefined {
    let found: XmlElement | undefined = this;
    for (const name of path) found = found?.children.find((child) => child.name === name);
    return found;
  }

  childrenNamed(name: string): XmlElement[] {
    return this.children.filter((child) => child.name === name);
  }

  /** All elements below it, or those of one name, in the order of the text. */
  descendants(name?: string, found: XmlElement[] = []): XmlElement[] {
    for (const child of this.children) {
      if (name === undefined || child.name === name) found.push(child);
      child.descendants(name, found);
    }
    return found;
  }
}

/** Returns the root. Names are as written: `Package.text` has given each namespace its usual prefix. */
export function parseXml(xml: string, allowance = { elements: MAX_ELEMENTS }): XmlElement {
  let root: XmlElement | undefined;
  let current: XmlElement | undefined;
  scanXml(xml, {
    open(name, attributes, start, end) {
      if (--allowance.elements < 0) throw tooLarge(`it has over ${MAX_ELEMENTS} XML elements`);
      if (root && !current) throw damaged("its XML has two roots");
      const element = new XmlElement(name, attributes, current, xml, start, end);
      current?.children.push(element);
      root ??= element;
      current = element;
    },
    close(_name, start, end) {
      const element = current as XmlElement;
      element.contentEnd = start;
      element.end = end;
      current = element.parent;
    },
    text(text) {
      if (current) current.text += text;
    },
  });
  if (!root) throw damaged("a part holds no XML");
  return root;
}
