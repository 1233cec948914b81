import { hash } from "node:crypto";
import { isDeclaration } from "./namespaces.ts";
import { isRelationshipId, type Package } from "./package.ts";
import { escapeText, writeElement } from "./write-xml.ts";
import type { Attributes, XmlElement } from "./xml.ts";

/** What a format holds to be no part of an element's meaning. */
export interface CanonicalRules {
  skip?(element: XmlElement): boolean;
  /** The value to compare by. Undefined leaves the attribute out. */
  attribute?(name: string, value: string, element: XmlElement): string | undefined;
}

/** The same text for XML that differs only in quotes, escapes, indentation, declarations and the order of attributes. */
export function canonical(element: XmlElement, rules: CanonicalRules = {}): string {
  const attributes: Attributes = {};
  for (const name of Object.keys(element.attributes).sort()) {
    if (isDeclaration(name) || name === "mc:Ignorable" || name === "xml:space") continue;
    const value = element.attributes[name] as string;
    attributes[name] = rules.attribute ? rules.attribute(name, value, element) : value;
  }
  let content = escapeText(element.children.length > 0 ? element.text.trim() : element.text);
  for (const child of element.children) if (!rules.skip?.(child)) content += canonical(child, rules);
  return writeElement(element.name, attributes, content);
}

/**
 * A hash of a part with all that it refers to, whatever the parts' names and the relationships' ids.
 * `identify` may give a name for a part that must not be followed, such as the slide that a link leads to.
 */
export function fingerprint(
  pkg: Package,
  part: string,
  rules: CanonicalRules & { identify?(part: string): string | undefined } = {},
): string {
  const known = new Map<string, string>();
  const visit = (name: string): string => {
    if (known.has(name)) return known.get(name) as string;
    if (!pkg.has(name)) return "missing";
    known.set(name, "circular");
    const targets = new Map(
      pkg
        .relationships(name)
        .map(({ id, type, target, isExternal }) => [
          id,
          `${type} ${isExternal ? target : (rules.identify?.(target) ?? visit(target))}`,
        ]),
    );
    const attribute: CanonicalRules["attribute"] = (key, value, element) => {
      if (isRelationshipId(key)) return targets.get(value);
      return rules.attribute ? rules.attribute(key, value, element) : value;
    };
    const own = pkg.isXml(name) ? canonical(pkg.xml(name), { ...rules, attribute }) : pkg.bytes(name);
    const result = hash("sha256", [hash("sha256", own), ...[...targets.values()].sort()].join("\n"));
    known.set(name, result);
    return result;
  };
  return visit(part);
}
