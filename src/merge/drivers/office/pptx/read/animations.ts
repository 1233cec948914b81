import type { Look } from "../../drawing/look.ts";
import type { XmlElement } from "../../xml.ts";
import type { ShapeKeys } from "./exact.ts";

/** `elements` are a slide's transition, or the alternatives that hold it. */
export function transitionLook(elements: XmlElement[]): Look {
  const alternatives = elements
    .flatMap((found) => [found, ...found.descendants()])
    .filter(({ name }) => name === "p:transition");
  const transition = alternatives.at(-1);
  const effect = transition?.children[0];
  return {
    effect: effect?.name.replace(/.*:/, "") ?? "none",
    after: transition?.attributes.advTm ?? "",
    direction: effect?.attributes.dir,
    speed: effect && (transition.attributes.spd ?? "fast"),
    duration: effect && alternatives[0]?.attributes["p14:dur"],
  };
}

/** Each effect of a slide, in terms that every program keeps. */
export function animationsOf(slide: XmlElement, shapeKeys: ShapeKeys | undefined): string[] {
  return (slide.child("p:timing")?.descendants("p:cTn") ?? []).flatMap((node) => {
    const { presetClass, presetID, presetSubtype = "0", nodeType, repeatCount = "1000" } = node.attributes;
    if (!presetClass) return [];
    const target = shapeKeys?.(node.descendants("p:spTgt")[0]?.attributes.spid ?? "");
    const delay = node.child("p:stCondLst", "p:cond")?.attributes.delay ?? "0";
    const duration = node
      .descendants("p:cTn")
      .reduce((most, { attributes }) => Math.max(most, Number(attributes.dur) || 0), 0);
    const paths = node.descendants("p:animMotion").map(({ attributes }) => stepsOf(attributes.path));
    return [presetClass, presetID, presetSubtype, nodeType, delay, duration, repeatCount, target, paths].join(
      " ",
    );
  });
}

/** A motion path's commands and numbers, which are shares of the slide's size. */
function stepsOf(path = ""): string[] {
  const steps = path.match(/-?[\d.]+(e-?\d+)?|[MLCZ]/gi) ?? [];
  return steps.map((step) => (/\d/.test(step) ? String(Math.round(Number(step) * 1000)) : step));
}
