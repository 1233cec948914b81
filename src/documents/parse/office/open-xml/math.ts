import { allText, childAt, childrenOf, type Element, valueAt } from "../../markup/tree.ts";
import { accented, finishEquation, fraction, matrix, root, SOFT_END, scripts } from "../../prose/math.ts";
import { symbolAt } from "../../prose/symbols.ts";

/** An equation of Office 2007 and later (OMML) on one line. */
export function equationText(equation: Element): string {
  return finishEquation(spellAll(equation));
}

function spellAll(element: Element | undefined): string {
  return childrenOf(element).map(spell).join("");
}

function spell(element: Element): string {
  const { name, attributes } = element;
  const part = (child: string) => spellAll(childAt(element, child));
  const option = (child: string) => valueAt(element, `${name}Pr`, child);
  const elements = (parent = element) => childrenOf(parent, "e").map(spellAll);
  switch (name) {
    case "t":
      return allText(element);
    case "sym":
      return symbolAt(Number.parseInt(attributes.char ?? "", 16), attributes.font);
    case "del":
    case "moveFrom":
      return "";
    case "f":
      return option("type") === "noBar"
        ? matrix([[part("num")], [part("den")]])
        : fraction(part("num"), part("den"));
    case "sSub":
    case "sSup":
    case "sSubSup":
      return scripts(part("e"), part("sub"), part("sup"));
    case "sPre":
      return scripts("", part("sub"), part("sup")) + part("e");
    case "rad":
      return root(part("e"), part("deg"));
    case "nary":
      return `${scripts(option("chr") ?? "∫", part("sub"), part("sup"))} ${part("e")}`;
    case "d":
      return (option("begChr") ?? "(") + elements().join(option("sepChr") ?? "|") + (option("endChr") ?? ")");
    case "func":
      return SOFT_END + part("fName") + SOFT_END + part("e");
    case "limLow":
      return scripts(part("e"), part("lim"));
    case "limUpp":
      return scripts(part("e"), "", part("lim"));
    case "acc":
      return accented(part("e"), option("chr") ?? "^");
    case "bar":
      return accented(part("e"), option("pos") === "top" ? "¯" : "\u0332");
    case "m":
      return matrix(childrenOf(element, "mr").map((row) => elements(row)));
    case "eqArr":
      return elements().join("; ").replaceAll("&", "");
    default:
      return name.endsWith("Pr") ? "" : spellAll(element);
  }
}
