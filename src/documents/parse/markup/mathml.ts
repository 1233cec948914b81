import { accented, finishEquation, fraction, matrix, root, SOFT_END, scripts } from "../prose/math.ts";
import { allText, childrenOf, type Element } from "./tree.ts";

/** A MathML equation on one line. */
export function mathmlText(math: Element): string {
  return finishEquation(spell(math)) || (math.attributes.alttext ?? "");
}

function spell(element: Element): string {
  const { name, attributes } = element;
  const children = childrenOf(element);
  if (name === "mtable") return matrix(children.map((row) => childrenOf(row).map(spell)));
  if (/^(?:annotation|mphantom)/.test(name)) return "";
  const parts = children.map(spell);
  const [first = "", second = "", third = ""] = parts;
  switch (name) {
    case "mfrac":
      return Number.parseFloat(attributes.linethickness ?? "") === 0
        ? matrix([[first], [second]])
        : fraction(first, second);
    case "msqrt":
      return root(parts.join(""));
    case "mroot":
      return root(first, second);
    case "msub":
    case "munder":
      return scripts(first, second);
    case "msup":
      return scripts(first, "", second);
    case "mover":
      return accented(first, second);
    case "msubsup":
    case "munderover":
      return scripts(first, second, third);
    case "mmultiscripts": {
      const before = children.findIndex((child) => child.name === "mprescripts");
      const prescripts = before < 0 ? "" : scripts("", parts[before + 1], parts[before + 2]);
      return prescripts + (before === 1 ? first : scripts(first, second, third));
    }
    case "mfenced":
      return (
        (attributes.open ?? "(") + parts.join(attributes.separators?.[0] ?? ",") + (attributes.close ?? ")")
      );
    case "mspace":
      return " ";
    case "mtext":
      return allText(element);
    default: {
      const text = children.length > 0 ? parts.join("") : allText(element).trim();
      // The name of a function would run into its argument.
      return children.length === 0 && /^[a-z]{2,}$/i.test(text) ? SOFT_END + text + SOFT_END : text;
    }
  }
}
