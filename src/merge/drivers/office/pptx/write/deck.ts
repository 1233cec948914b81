import { groupBy } from "../../../../../collections/group-by.ts";
import { declareNamespaces } from "../../namespaces.ts";
import type { Package } from "../../package.ts";
import { replacing, splice, writeElement } from "../../write-xml.ts";
import type { XmlElement } from "../../xml.ts";
import { type Deck, type Item, type Property, propertyOf } from "../model.ts";
import { CannotCombine, chosen, itemOf, type Plan } from "../plan.ts";
import { guidesOf, sectionsOf } from "../read/deck.ts";
import { fillSlot, sourceOf } from "../slots.ts";
import { Output } from "./output.ts";
import { homeOf, PartWriter } from "./part.ts";
import { namesMissingShape } from "./shape-ids.ts";

const FIRST_SLIDE_ID = 256;
const SECTIONS_EXTENSION = "{521415D9-36F7-43E2-AB2F-B90AF26B5E84}";

/** Puts the other versions' edits into a copy of the carrier. */
export function writeDeck(plan: Plan, carrier: Deck): Package {
  const output = new Output(carrier);
  const { pkg } = output;
  const slides = plan.children.filter((child) => itemOf(child).type === "slide");
  const own = new Map([...carrier.slides.values()].map((slide) => [slide.key, slide]));
  for (const { key, part, deck } of slides.map(itemOf)) {
    const target = own.get(key)?.part ?? pkg.freshName("ppt/slides/slide1.xml");
    if (!pkg.has(target)) pkg.set(target, "", deck.pkg.contentType(part));
    output.slideParts.set(key, target);
  }
  // The slides have parts of their own.
  new PartWriter({ ...plan, sources: plan.versions, children: [] }, pkg.main, output).write();
  for (const child of plan.children) {
    if (itemOf(child).type === "slide") writeSlide(child, output);
    else writeMetadata(child, output);
  }
  const ids = listSlides(slides.map(itemOf), own, output);
  writeGuides(chosen(plan, "the guides"), pkg, plan.versions.find(({ deck }) => deck === carrier) as Item);
  writeSections(plan, slides, ids, pkg);
  const commented = new Set(
    slides.map((slide) => chosen(slide, "comments")).flatMap(({ exact, item }) => (exact ? item.deck : [])),
  );
  for (const { deck } of plan.versions.slice(0, 2))
    if (deck !== carrier) output.addDefinitions(deck, commented.has(deck));
  for (const slide of slides) checkReferences(slide, output);
  numberParts(pkg, [...output.slideParts.values()]);
  return pkg;
}

function writeMetadata(plan: Plan, output: Output): void {
  const { deck, part } = homeOf(plan, output);
  const [own] = output.pkg.related("", "core-properties");
  if (!own) return;
  if (deck !== output.carrier) output.overwrite(own, deck, part);
  new PartWriter(plan, own, output).write();
}

function writeSlide(plan: Plan, output: Output): void {
  const { pkg, carrier } = output;
  const home = homeOf(plan, output);
  const target = output.slideParts.get(home.key) as string;
  const [oldNotes] = pkg.related(target, "notesSlide");
  if (home.deck !== carrier) output.overwrite(target, home.deck, home.part);
  new PartWriter(plan, target, output).write();

  const notes = plan.children.at(-1) as Plan;
  const { deck, part } = homeOf(notes, output);
  if (!part) {
    pkg.unrelate(target, ({ type }) => type === "notesSlide");
    return;
  }
  const notesTarget = oldNotes ?? pkg.freshName("ppt/notesSlides/notesSlide1.xml");
  if (deck !== carrier) output.overwrite(notesTarget, deck, part);
  pkg.relate(target, "notesSlide", notesTarget);
  new PartWriter(notes, notesTarget, output).write();
}

/** Returns the id of each slide. A new slide keeps its own if that is free. */
function listSlides(slides: Item[], own: Map<string | undefined, Item>, output: Output): string[] {
  const { pkg, slideParts } = output;
  const kept = new Set(slideParts.values());
  const removed = new Set([...own.values()].map(({ part }) => part).filter((part) => !kept.has(part)));
  const list = pkg.xml(pkg.main).child("p:sldIdLst")?.children ?? [];
  const entries = new Map(list.map((entry) => [entry.attributes.id, entry]));
  // The base's ids stay out of use, or a new slide would pass for a deleted one in the next merge.
  const known = [...own.values(), ...slides].flatMap((slide) => [slide, slide.base ?? slide]);
  let last = known.reduce((most, { clues }) => Math.max(most, Number(clues?.id)), FIRST_SLIDE_ID - 1);
  const taken = new Set(entries.keys());
  const ids = slides.map(({ key, clues }) => {
    const id = own.get(key)?.clues?.id ?? (taken.has(clues?.id) ? String(++last) : (clues?.id as string));
    taken.add(id);
    return id;
  });
  const xml = slides.map(({ key }, at) => {
    const entry = entries.get(ids[at])?.source;
    return (
      entry ??
      writeElement("p:sldId", {
        id: ids[at],
        "r:id": pkg.relate(pkg.main, "slide", slideParts.get(key) as string),
      })
    );
  });
  if (xml.join("") !== list.map(({ source }) => source).join("")) output.setList("p:sldIdLst", xml.join(""));
  for (const part of removed) pkg.remove(part);
  const gone = new Set(
    pkg
      .relationships(pkg.main)
      .filter(({ type, target }) => type === "slide" && !pkg.has(target))
      .map(({ id }) => id),
  );
  const shown = pkg
    .xml(pkg.main)
    .descendants("p:sld")
    .filter(({ attributes }) => gone.has(attributes["r:id"] ?? ""));
  pkg.set(
    pkg.main,
    splice(
      pkg.text(pkg.main),
      shown.map((entry) => replacing(entry, "")),
    ),
  );
  pkg.unrelate(pkg.main, ({ id }) => gone.has(id));
  return ids;
}

/** A slide stays in its section if the order allows, and otherwise joins that of the slide before it. */
function writeSections(plan: Plan, slides: Plan[], ids: string[], pkg: Package): void {
  const source = chosen(plan, "the sections").item.element;
  const sections = sectionsOf(source);
  const root = pkg.xml(pkg.main);
  const old = root.child("p:extLst")?.children.find((extension) => extension.child("p14:sectionLst"));
  if (sections.length === 0 && !old) return;
  let current = 0;
  const members = groupBy(ids.keys(), (at) => {
    const slide = slides[at] as Plan;
    const named = [chosen(slide, "section").exact, propertyOf(itemOf(slide).base, "section")?.exact].find(
      Boolean,
    );
    current = Math.max(
      current,
      sections.findIndex(({ attributes }) => attributes.id === named),
    );
    return current;
  });
  const list = sections.map(({ attributes }, index) => {
    const entries = (members.get(index) ?? []).map((at) => writeElement("p14:sldId", { id: ids[at] }));
    return writeElement("p14:section", attributes, writeElement("p14:sldIdLst", {}, entries.join("")));
  });
  if (list.join("") === old?.child("p14:sectionLst")?.content) return;
  const extension =
    list.length > 0
      ? writeElement("p:ext", { uri: SECTIONS_EXTENSION }, writeElement("p14:sectionLst", {}, list.join("")))
      : "";
  replaceExtensions(pkg, old ? [old] : [], extension);
}

function writeGuides({ exact, item }: Property, pkg: Package, carrier: Item): void {
  if (exact === propertyOf(carrier, "the guides")?.exact) return;
  replaceExtensions(
    pkg,
    guidesOf(pkg.xml(pkg.main)),
    sourceOf(guidesOf(item.element)),
    item.element.document,
  );
}

/** `origins` are the parts that declare the namespaces of `xml`. */
function replaceExtensions(pkg: Package, old: XmlElement[], xml: string, ...origins: string[]): void {
  const root = pkg.xml(pkg.main);
  const others =
    root.child("p:extLst")?.children.filter((child) => !old.some(({ start }) => start === child.start)) ?? [];
  const whole = fillSlot(root.document, { path: ["p:extLst"], children: ["p:ext"] }, xml + sourceOf(others));
  pkg.set(pkg.main, declareNamespaces(whole, ...origins));
}

/** One side may have pointed at what the other deleted. What a version left dangling itself is not the merge's doing. */
function checkReferences(plan: Plan, { pkg, slideParts }: Output): void {
  const { key, label } = itemOf(plan);
  const part = slideParts.get(key) as string;
  if (pkg.relationships(part).some(({ type, target }) => type === "slide" && !pkg.has(target)))
    throw new CannotCombine([label], "it links to a deleted slide");
  if (
    !plan.isWhole &&
    namesMissingShape(pkg.xml(part)) &&
    !plan.versions.some(({ element }) => namesMissingShape(element))
  )
    throw new CannotCombine([label], "a connector or an animation needs a deleted shape");
}

/** LibreOffice takes the number in a part's name for the slide that a link leads to, so names must follow the order. */
function numberParts(pkg: Package, slides: string[]): void {
  if (slides.every((part) => pkg.related(part, "slide").length === 0)) return;
  const listed = new Set(slides);
  const unlisted = pkg
    .names()
    .filter((part) => /^ppt\/slides\/slide\d+\.xml$/i.test(part) && !listed.has(part));
  const names = new Map([...slides, ...unlisted].map((part, at) => [part, `ppt/slides/slide${at + 1}.xml`]));
  const nameOf = (part: string) => names.get(part) ?? part;
  const isRenamed = (part: string) => nameOf(part) !== part;
  const old = pkg.clone();
  const affected = old
    .names()
    .filter((part) => isRenamed(part) || old.related(part, "slide").some(isRenamed));
  for (const part of affected) pkg.remove(part);
  for (const part of affected) {
    pkg.set(nameOf(part), old.bytes(part), old.contentType(part));
    for (const { id, typeUri, target, isExternal } of old.relationships(part))
      pkg.relate(nameOf(part), typeUri, nameOf(target), { id, isExternal });
  }
}
