import { writeElement } from "../../write-xml.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { type Deck, type Item, type Property, propertyOf } from "../model.ts";
import { chosen, type Plan } from "../plan.ts";
import { languageOf, MIXED, runsOf } from "../read/text.ts";
import { fillSlot, hasFont, sourceOf, withFont } from "../slots.ts";

/**
 * A paragraph whose words, font, format and language may each come from another version. It goes into a part of
 * `home`, and `bring` gives an item's XML the ids that it needs there.
 */
export function writeParagraph(
  plan: Plan,
  host: Item,
  home: Deck,
  bring: (item: Item, xml: string) => string,
): string {
  const [words, font, format, language] = ["text", "font", "format", "language"].map((name) => {
    const own = propertyOf(host, name) as Property;
    return own.exact === chosen(plan, name).exact ? own : chosen(plan, name);
  }) as [Property, Property, Property, Property];
  const isHome = ({ item }: Property) => item.deck === home;
  if ([words, font, format, language].every(isHome)) return host.element.source;
  const xmlOf = (property: Property, own = "") =>
    bring(property.item, (!isHome(property) && property.spelledOut) || own);
  // Only the version that set several languages knows which words they are for.
  const spoken = propertyOf(language.item, "text") as Property;
  const text =
    language.exact.includes(",") && spoken.shown === words.shown && words.exact === words.shown
      ? spoken
      : words;
  const runs = runsOf(text.item.element);
  const takesFont =
    font.item !== text.item && font.exact !== MIXED && propertyOf(text.item, "font")?.exact !== MIXED;
  const newFont = takesFont && xmlOf(font, firstWords(font.item)?.child("a:rPr")?.source);
  const content =
    newFont === false ? xmlOf(text, sourceOf(runs)) : runs.map((run) => withFont(run, newFont)).join("");
  const keepsLanguage = propertyOf(text.item, "language")?.exact === language.exact;
  const proofed = parseXml(`<a:p>${content}</a:p>`).children.map((run, at) =>
    withLanguage(run, keepsLanguage ? runs[at] : firstWords(language.item)),
  );
  const end = bring(host, host.element.child("a:endParaRPr")?.source ?? "");
  return writeElement(
    "a:p",
    {},
    xmlOf(format, format.item.element.child("a:pPr")?.source) + proofed.join("") + end,
  );
}

function firstWords({ element }: Item): XmlElement | undefined {
  return runsOf(element).find((run) => run.child("a:t")?.text);
}

/** A run in the language of `model`. */
function withLanguage(run: XmlElement, model: XmlElement | undefined): string {
  if (!model || !hasFont(run) || languageOf(run) === languageOf(model)) return run.source;
  return fillSlot(run.source, { path: ["a:rPr"] }, "", { lang: languageOf(model) || undefined });
}
