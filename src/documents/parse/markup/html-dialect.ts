import { tickBox } from "../prose/marks.ts";
import { FORMAT_BY_SAMPLE, spellNumber } from "../prose/numbers.ts";
import { type Cell, writeTable } from "../prose/table.ts";
import { BULLET, type Position } from "../prose/writer.ts";
import type { InnerFile, ReadContext } from "../reading.ts";
import { labelled } from "../text.ts";
import { firstFont, StyleSheet, styleOf } from "./css.ts";
import {
  block,
  byName,
  type Dialect,
  descend,
  type Flow,
  type Handler,
  literal,
  skip,
  styled,
} from "./flow.ts";
import { mathmlText } from "./mathml.ts";
import { allText, childrenOf, type Element, findAll } from "./tree.ts";

/** Finds the files that a page of a book refers to. */
export type Resources = (address: string) => { name: string; content(): Buffer } | undefined;

const CSS_FORMATS = byName({
  "lower-alpha lower-latin": "lowerAlpha",
  "upper-alpha upper-latin": "upperAlpha",
  "lower-roman": "lowerRoman",
  "upper-roman": "upperRoman",
  "lower-greek": "lowerGreek",
  "decimal-leading-zero": "decimalZero",
  decimal: "decimal",
});

const SIMPLE_HANDLERS: Record<string, Handler> = {
  script: (script, flow) =>
    flow.writePlain(script.attributes.type?.startsWith("math/") ? allText(script) : ""),
  "style template title xml rp datalist noembed noframes metadata": skip,
  [`address article aside blockquote button caption center dd details dialog div dl dt fieldset figcaption figure footer
    form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main nav p section summary td text th tr`]: block,
  "pre textarea xmp listing": (element, flow) => flow.with({ verbatim: true }).block(element),
  "del s strike": styled({ struck: true }),
  sup: styled({ position: "raised" }),
  sub: styled({ position: "lowered" }),
  br: literal("\n"),
  q(element, flow) {
    flow.write("“");
    flow.children(element);
    flow.write("”");
  },
  font: (element, flow) =>
    flow
      .with(element.attributes.face ? { font: firstFont(element.attributes.face) } : undefined)
      .children(element),
  math: (element, flow) => flow.writePlain(mathmlText(element)),
  rt: skip,
  ruby(element, flow) {
    const reading = findAll(element, "rt").map(allText).join("");
    flow.out.ruby(flow.apart(element).ownLines().join(""), reading);
  },
  input: (element, flow) => flow.writePlain(inputText(element)),
  select(element, flow) {
    const options = findAll(element, "option");
    const chosen = options.filter(({ attributes }) => "selected" in attributes);
    const shown = chosen.length > 0 || "multiple" in element.attributes ? chosen : options.slice(0, 1);
    const names = (some: Element[]) => some.map((option) => allText(option).trim()).join("; ");
    flow.writePlain(` ${names(shown)} `);
    flow.out.aside(labelled("Not chosen", names(options.filter((option) => !shown.includes(option)))));
  },
};

export function htmlDialect(page: Element, context: ReadContext, resources?: Resources): Dialect {
  const linked = findAll(page, "link").filter(({ attributes }) => attributes.rel === "stylesheet");
  const css = linked.map(
    ({ attributes }) =>
      resources?.(attributes.href ?? "")
        ?.content()
        .toString() ?? "",
  );
  const sheet = new StyleSheet([...css, ...findAll(page, "style").map(allText)].join("\n"));
  const styledBy = (element: Element, flow: Flow) =>
    flow.with({ ...styleOf(sheet.of(element)), ...("hidden" in element.attributes && { hidden: true }) });
  const fileAt = (address = "") => inlineFile(address) ?? resources?.(address);
  /** A book's links between its own pages lead nowhere in the text. */
  const outward = (address = "") =>
    /^\s*(?:#|javascript:|data:|cid:|about:|$)/i.test(address) || (resources && !/^\w+:/.test(address))
      ? undefined
      : address.trim();

  let linkEnd: Position | undefined;
  const handlers = byName({
    ...SIMPLE_HANDLERS,
    "a area"(element, flow) {
      // Only their styling keeps the links of a menu apart.
      const { runs, index } = flow.out.position();
      if (runs === linkEnd?.runs && index === linkEnd.index && !flow.style.verbatim) flow.write(" ");
      flow.link(element, outward(element.attributes.href));
      if (element.attributes.href) linkEnd = flow.out.position();
    },
    "img image"({ attributes }, flow) {
      if (attributes.alt) flow.writePlain(` ${attributes.alt} `);
      const file = fileAt(attributes.src ?? attributes.href);
      if (file) flow.out.aside(context.picture(file));
    },
    "iframe frame embed object video audio"(element, flow) {
      const { srcdoc, src, data } = element.attributes;
      const file = srcdoc ? { name: "frame.html", content: Buffer.from(srcdoc) } : fileAt(src ?? data);
      if (file) flow.out.aside(context.embed(file, "Embedded"));
      else flow.out.link(outward(src ?? data));
      if (element.name !== "iframe") flow.children(element);
    },
    "ol ul menu": (element, flow) => writeList(element, flow, sheet, styledBy),
    table: (element, flow) => writeHtmlTable(element, flow, styledBy),
  });
  return {
    element(element, flow) {
      // Some pages are hidden whole until a script has run.
      if (element.name === "html" || element.name === "body") return flow.children(element);
      const isBlock = () => /^(?:block|flex|grid|list-item)$/.test(sheet.of(element).display ?? "");
      (handlers.get(element.name) ?? (isBlock() ? block : descend))(element, styledBy(element, flow));
    },
    characters: (text, _, flow) => flow.write(flow.style.verbatim ? text : text.replace(/\s+/g, " ")),
  };
}

type Styler = (element: Element, flow: Flow) => Flow;

function writeList(list: Element, flow: Flow, sheet: StyleSheet, styledBy: Styler): void {
  const { start = "", type = "" } = list.attributes;
  const step = "reversed" in list.attributes ? -1 : 1;
  const given = (text = "") => (/^\s*-?\d+/.test(text) ? Number.parseInt(text, 10) : undefined);
  let number = (given(start) ?? (step < 0 ? childrenOf(list, "li").length : 1)) - step;
  flow.out.endParagraph();
  for (const child of list.children) {
    if (typeof child === "string") flow.dialect.characters(child, list, flow);
    else if (child.name !== "li") flow.visit(child);
    else {
      number = given(child.attributes.value) ?? number + step;
      const styles = (sheet.of(child)["list-style"] ?? sheet.of(list)["list-style"] ?? "").split(" ");
      const format =
        styles.map((style) => CSS_FORMATS.get(style)).find(Boolean) ??
        FORMAT_BY_SAMPLE.get(child.attributes.type ?? type) ??
        (list.name === "ol" ? "decimal" : undefined);
      // An item that begins with a tick box needs no bullet.
      const isBare = styles.includes("none") || (!format && childrenOf(child)[0]?.name === "input");
      flow.out.endParagraph();
      flow.out.startItem(isBare ? "" : format ? `${spellNumber(number, format)}.` : BULLET);
      styledBy(child, flow).children(child);
      flow.out.endItem();
    }
  }
}

function writeHtmlTable(table: Element, flow: Flow, styledBy: Styler): void {
  for (const caption of childrenOf(table, "caption")) flow.visit(caption);
  const rank = ({ name }: Element) => ["thead", "tbody", "tfoot"].indexOf(name);
  const groups = childrenOf(table, "thead", "tbody", "tfoot").sort((a, b) => rank(a) - rank(b));
  for (const group of groups) {
    const rows = childrenOf(group, "tr").map((row) => {
      const inRow = styledBy(row, styledBy(group, flow));
      return childrenOf(row, "td", "th").map((cell): Cell => {
        const [columns, rows] = [cell.attributes.colspan, cell.attributes.rowspan].map((span = "1") =>
          Number.parseInt(span, 10),
        );
        return { content: styledBy(cell, inRow).apart(cell), columns, rows: rows === 0 ? Infinity : rows };
      });
    });
    writeTable(flow.out, rows);
  }
}

function inputText({ attributes }: Element): string {
  const type = attributes.type?.toLowerCase();
  if (type === "checkbox" || type === "radio") return ` ${tickBox("checked" in attributes)} `;
  return type === "hidden" || type === "password" ? "" : ` ${attributes.value ?? attributes.alt ?? ""} `;
}

function inlineFile(address: string): InnerFile | undefined {
  const [start, subtype] = /^data:\w+\/([\w-]+)[^,]*;base64,/.exec(address) ?? [];
  return start
    ? { name: `inline.${subtype}`, content: () => Buffer.from(address.slice(start.length), "base64") }
    : undefined;
}
