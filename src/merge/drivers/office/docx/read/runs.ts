import { canonical } from "../../canonical.ts";
import { escapeText } from "../../write-xml.ts";
import type { XmlElement } from "../../xml.ts";
import { type Format, NO_FORMAT } from "../format.ts";
import { type InlineObject, OBJECT, type Run, type Wrapper } from "../model.ts";
import { LINE_BREAK } from "../tokens.ts";
import { controlAsInBase, controlMeaning } from "./content-controls.ts";
import { isOn } from "./elements.ts";
import type { InheritedFormat } from "./inherited-format.ts";
import { inlineObject, isRangeEdge, otherObject, rangeEdge, type StoryOf } from "./objects.ts";
import type { Version } from "./version.ts";

/** The elements that stand for one character. */
export const CHARACTERS: Record<string, string> = {
  "w:tab": "\t",
  "w:br": LINE_BREAK,
  "w:cr": LINE_BREAK,
  "w:noBreakHyphen": "\u2011",
  "w:softHyphen": "\u00ad",
};
const IGNORED = /^w:(pPr|rPr|proofErr|lastRenderedPageBreak|smartTagPr|customXmlPr|fldData)$/;
const REVISIONS: Record<string, string> = {
  "w:ins": "inserted",
  "w:del": "deleted",
  "w:moveFrom": "moved away",
  "w:moveTo": "moved here",
};
const OTHER_WRAPPERS = /^w:(hyperlink|sdt|smartTag|customXml|dir|bdo)$/;
/** Programs work these fields out again as they save. */
const CALCULATED =
  /^(PAGE|NUMPAGES|SECTIONPAGES|PAGEREF|DATE|TIME|SAVEDATE|PRINTDATE|FILENAME|NUMWORDS|NUMCHARS|SEQ)\b/i;

interface Field {
  start: InlineObject;
  code: string;
  hasResult: boolean;
}

/** The content of a paragraph. */
export function readRuns(
  paragraph: XmlElement,
  origin: Version,
  context: InheritedFormat,
  storyOf: StoryOf,
): Run[] {
  const runs: Run[] = [];
  const fields: Field[] = [];
  const addObject = (object: InlineObject, format: Format, wrappers: Wrapper[]) =>
    runs.push({
      text: object.anchor === undefined && object.meaning ? OBJECT : "",
      format,
      wrappers,
      object,
    });
  const invisible = (element: XmlElement, xml?: string): InlineObject => ({
    origin,
    element,
    xml,
    isInRun: true,
    meaning: "",
    shown: "",
  });

  /** The start of a field stands for all of its code. */
  function fieldPart(type: string | undefined, object: InlineObject): InlineObject {
    if (type === "begin") {
      const form = object.element.child("w:ffData");
      const state = form
        ?.descendants()
        .filter(({ name }) => /^w:(checked|default|result|listEntry)$/.test(name))
        .map(({ name, attributes: { "w:val": value = "1" } }) =>
          name === "w:listEntry" || isOn(value) ? value.replace("true", "1") : "",
        );
      const start: InlineObject = {
        ...object,
        meaning: `field ${state?.join("") ?? ""}`,
        detail: form && canonical(form),
        edge: "start",
      };
      fields.push({ start, code: "", hasResult: false });
      return start;
    }
    const field = type === "end" ? fields.pop() : fields.at(-1);
    if (field && !field.hasResult) {
      const code = field.code
        .replace(/\\\* (MERGEFORMAT|ARABIC)|\\h\b/gi, "")
        .replace(/\s+/g, " ")
        .trim();
      Object.assign(field.start, { meaning: field.start.meaning + code, shown: `field ${code}` });
      field.hasResult = true;
    }
    return type === "end" ? { ...object, meaning: "end of field", edge: "end" } : object;
  }

  function readRun(source: XmlElement, wrappers: Wrapper[]): void {
    const format = context.runFormat(source.child("w:rPr"));
    for (const element of source.children) {
      const { name, attributes } = element;
      const field = fields.at(-1);
      const isPlain =
        name !== "w:br" ||
        ((attributes["w:type"] ?? "textWrapping") === "textWrapping" &&
          (attributes["w:clear"] ?? "none") === "none");
      const text =
        name === "w:t" || name === "w:delText" ? textOf(element) : isPlain ? CHARACTERS[name] : undefined;
      if (IGNORED.test(name) || text === "") continue;
      if (text !== undefined) {
        if (field && CALCULATED.test(field.code.trim())) addObject(invisible(element), format, wrappers);
        else runs.push({ text, format, wrappers });
      } else if (name === "w:instrText" || name === "w:delInstrText") {
        if (field) field.code += element.text;
        addObject(invisible(element), format, wrappers);
      } else if (name === "w:fldChar")
        addObject(fieldPart(attributes["w:fldCharType"], invisible(element)), format, wrappers);
      else addObject(inlineObject(element, origin, storyOf), format, wrappers);
    }
  }

  /** Reads a field of one element as if it were written out in runs, as other programs do. */
  function readSimpleField(element: XmlElement, wrappers: Wrapper[]): void {
    const format = context.runFormat(element.child("w:r", "w:rPr"));
    const code = element.attributes["w:instr"] ?? "";
    const add = (type: string) =>
      addObject(
        fieldPart(type, invisible(element, `<w:fldChar w:fldCharType="${type}"/>`)),
        format,
        wrappers,
      );
    add("begin");
    (fields.at(-1) as Field).code = code;
    addObject(
      invisible(element, `<w:instrText xml:space="preserve">${escapeText(code)}</w:instrText>`),
      format,
      wrappers,
    );
    add("separate");
    readContent(element, wrappers);
    add("end");
  }

  function readContent(parent: XmlElement, wrappers: Wrapper[]): void {
    for (const element of parent.children) {
      const { name } = element;
      if (IGNORED.test(name)) continue;
      if (name === "w:r") readRun(element, wrappers);
      else if (name === "w:fldSimple") readSimpleField(element, wrappers);
      else if (isRangeEdge(element)) addObject(rangeEdge(element, origin), NO_FORMAT, wrappers);
      else if (REVISIONS[name] || OTHER_WRAPPERS.test(name)) {
        const [inside, count] = [[...wrappers, wrapperOf(element, origin)], runs.length];
        readContent(element.child("w:sdtContent") ?? element, inside);
        if (name === "w:sdt" && runs.length === count)
          addObject({ ...invisible(element, ""), meaning: "empty", isInRun: false }, NO_FORMAT, inside);
      } else if (!name.startsWith("w:sdt"))
        addObject({ ...otherObject(element, origin), isInRun: false }, NO_FORMAT, wrappers);
    }
  }

  readContent(paragraph, []);
  return runs;
}

/** Word shows a line feed as a space, and drops spaces at the ends unless it is told not to. */
function textOf({ text, attributes }: XmlElement): string {
  const spaced = text.replace(/\r?\n/g, " ");
  return attributes["xml:space"] === "preserve" || !/^ | $/.test(spaced)
    ? spaced
    : spaced.replace(/^ +|(?<! ) +$/g, "");
}

function wrapperOf(element: XmlElement, origin: Version): Wrapper {
  const { name, attributes } = element;
  const described = (shown: string, more = "") => ({ origin, element, shown, meaning: shown + more });
  if (REVISIONS[name]) return described(`${REVISIONS[name]} by ${attributes["w:author"]}`);
  if (name === "w:sdt") {
    const control = controlAsInBase(element, origin);
    return { ...described("content control", controlMeaning(control.element)), ...control };
  }
  if (name !== "w:hyperlink")
    return described(name === "w:smartTag" ? "" : name.slice(2), attributes["w:val"]);
  const address = origin.pkg.relationship(origin.partOf(element), attributes["r:id"])?.target ?? "";
  const place = attributes["w:anchor"] ? `#${attributes["w:anchor"]}` : "";
  // LibreOffice escapes spaces, and ends a bare host with a slash.
  return described(
    `link to ${address.replaceAll("%20", " ").replace(/^(\w+:\/\/[^/]+)\/$/, "$1")}${place}`,
    attributes["w:tooltip"],
  );
}
