import { getOrInsert } from "../../../collections/get-or-insert.ts";
import type { Style } from "../prose/marks.ts";
import type { Element } from "./tree.ts";

export type Declarations = Record<string, string | undefined>;

const PROPERTIES =
  /(?:^|[;\s])(display|visibility|text-decoration(?:-line)?|vertical-align|top|font-(?:family|size)|list-style(?:-type)?)\s*:\s*([^;!]*)/gi;
const SIMPLE_SELECTOR = /^[\w-]*(?:[.#][\w-]+)?$/;

/** The few properties that change what text means, from `style` attributes and from rules with a simple selector. */
export class StyleSheet {
  private readonly rules = new Map<string, Declarations>();
  /** Classes and ids that some other rule displays, as on a wide screen or under the pointer. */
  private readonly sometimesShown = new Set<string>();

  constructor(css: string) {
    let [depth, last] = [0, ""];
    let selectors: string[] = [];
    for (const piece of css.replace(/\/\*.*?(?:\*\/|$)|<!--|-->/gs, "").split(/([{}])/)) {
      if (piece === "{") {
        depth++;
        selectors = last.slice(last.lastIndexOf(";") + 1).split(",");
      } else if (piece === "}") {
        for (const selector of selectors) this.add(selector.trim(), declarationsIn(last), depth === 1);
        [depth, selectors] = [Math.max(depth - 1, 0), []];
      } else last = piece;
    }
  }

  of({ name, attributes }: Element): Declarations {
    const own = [
      ...(attributes.class?.split(/\s+/).map((one) => `.${one}`) ?? []),
      ...(attributes.id ? [`#${attributes.id}`] : []),
    ];
    const selectors = [name, ...own.flatMap((selector) => [selector, name + selector])];
    const ruled: Declarations = Object.assign({}, ...selectors.map((selector) => this.rules.get(selector)));
    if (own.length === 0 || own.some((selector) => this.sometimesShown.has(selector)))
      ruled.display = ruled.visibility = undefined;
    return attributes.style ? { ...ruled, ...declarationsIn(attributes.style) } : ruled;
  }

  private add(selector: string, declarations: Declarations, isUnconditional: boolean): void {
    if (isUnconditional && SIMPLE_SELECTOR.test(selector))
      Object.assign(
        getOrInsert(this.rules, selector, () => ({})),
        declarations,
      );
    else if ((declarations.display ?? "none") !== "none" || declarations.visibility === "visible")
      for (const [name] of selector.matchAll(/[.#][\w-]+/g)) this.sometimesShown.add(name);
  }
}

function declarationsIn(css: string): Declarations {
  const pairs = [...css.matchAll(PROPERTIES)].map(([, name = "", value = ""]) => [
    name.toLowerCase().replace(/-(?:line|type)$/, ""),
    value.trim().toLowerCase(),
  ]);
  return Object.fromEntries(pairs);
}

export function styleOf(css: Declarations): Style {
  const style: Style = {};
  if (css.display === "none" || css.visibility === "hidden") style.hidden = true;
  if (css["text-decoration"]?.includes("line-through")) style.struck = true;
  const isMovedUp = /^\d*\.?0*[1-9]/.test(css["vertical-align"] ?? "") || /^-.*em$/.test(css.top ?? "");
  if (css["vertical-align"] === "super" || (isMovedUp && css["font-size"])) style.position = "raised";
  if (css["vertical-align"] === "sub") style.position = "lowered";
  if (css["font-family"]) style.font = firstFont(css["font-family"]);
  return style;
}

export function firstFont(fonts: string): string {
  return fonts.replace(/,.*|["']/gs, "").trim();
}
