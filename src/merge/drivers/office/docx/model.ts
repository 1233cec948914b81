import type { XmlElement } from "../xml.ts";
import type { Format } from "./format.ts";
import type { Version } from "./read/version.ts";

/** A paragraph, or what holds paragraphs. A `story` is the body, a header, a note or a comment, and `contents` a table of contents. */
export interface Block {
  type: "story" | "paragraph" | "table" | "row" | "cell" | "control" | "contents" | "object";
  origin: Version;
  element: XmlElement;
  format: Format;
  blocks: Block[];
  /** A paragraph's content, or the only run of an object. */
  runs: Run[];
  /** Its element says all that it does, and can be written as it is. */
  isUnchanged: boolean;
  /** From 1, for a heading and for an item of a list. */
  headingLevel?: number;
  listDepth?: number;
  /** The level of the section that it begins in a comparison, where that is not its `headingLevel`. */
  sectionLevel?: number;
  /** For a section break: the paragraph that held it, the format that it was read with, and that paragraph's text. */
  storedAs?: { paragraph: Block; format: Format; text?: Block };
}

/** A stretch of text in one format, or one object. How a program divides text into runs means nothing. */
export interface Run {
  text: string;
  format: Format;
  /** From the outermost in. */
  wrappers: Wrapper[];
  object?: InlineObject;
}

/** What lies around runs: a link, a tracked change or a content control. */
export interface Wrapper {
  origin: Version;
  element: XmlElement;
  meaning: string;
  shown: string;
}

/** Anything in a paragraph but text. */
export interface InlineObject {
  origin: Version;
  element: XmlElement;
  /** What to write, if not the element. */
  xml?: string;
  /** Otherwise it stands between runs. */
  isInRun: boolean;
  /** Empty for what programs add and drop by themselves. */
  meaning: string;
  /** What else it says, in a form that programs rewrite. */
  detail?: string;
  shown: string;
  /** Set if it hangs on the text, as a comment does, and is no part of it. It is the same in every version. */
  anchor?: string;
  /** The text of a note or a comment. */
  story?: Block;
  /** It begins or ends a range or a field. */
  edge?: "start" | "end";
}

/** Stands in a sentence's text for an object that is part of it. */
export const OBJECT = "\ufffc";

export function plainText({ runs, blocks }: Block): string {
  return blocks.length > 0 ? blocks.map(plainText).join("\n") : textOfRuns(runs);
}

export function textOfRuns(runs: Run[]): string {
  let text = "";
  for (const run of runs) if (!run.object) text += run.text;
  return text;
}
