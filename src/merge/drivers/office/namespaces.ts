import { hash } from "node:crypto";
import { Unreadable, WholeFileClash } from "../../driver.ts";
import { inserting, type Splice, splice, startTag } from "./write-xml.ts";
import { type Attributes, parseXml, scanXml } from "./xml.ts";

const OPEN = "http://schemas.openxmlformats.org";
const MICROSOFT = "http://schemas.microsoft.com/office";

/** The namespaces that drivers read, by the prefix that Office gives each. */
export const NAMESPACES = {
  a: `${OPEN}/drawingml/2006/main`,
  c: `${OPEN}/drawingml/2006/chart`,
  m: `${OPEN}/officeDocument/2006/math`,
  mc: `${OPEN}/markup-compatibility/2006`,
  o: "urn:schemas-microsoft-com:office:office",
  p: `${OPEN}/presentationml/2006/main`,
  p14: `${MICROSOFT}/powerpoint/2010/main`,
  pic: `${OPEN}/drawingml/2006/picture`,
  r: `${OPEN}/officeDocument/2006/relationships`,
  v: "urn:schemas-microsoft-com:vml",
  w: `${OPEN}/wordprocessingml/2006/main`,
  w14: `${MICROSOFT}/word/2010/wordml`,
  w15: `${MICROSOFT}/word/2012/wordml`,
  wp: `${OPEN}/drawingml/2006/wordprocessingDrawing`,
  x14: `${MICROSOFT}/spreadsheetml/2009/9/main`,
  xdr: `${OPEN}/drawingml/2006/spreadsheetDrawing`,
  xm: `${MICROSOFT}/excel/2006/main`,
};

/** These have no prefix where a part's root is in them. */
const UNPREFIXED = [
  `${OPEN}/spreadsheetml/2006/main`,
  `${OPEN}/package/2006/relationships`,
  `${OPEN}/package/2006/content-types`,
];
const PREFIXES = new Map(Object.entries(NAMESPACES).map(([prefix, uri]) => [uri, prefix]));
const DECLARATION = /xmlns(?::([\w.-]+))?\s*=\s*["']([^"']*)["']/g;
const ROOT_TAG = /<([^\s?!/>]+)(?:[^>"']|"[^"]*"|'[^']*')*>/;
const LISTS_PREFIXES = /^(mc:Ignorable|mc:MustUnderstand|Requires)$/;

/**
 * Rewrites a part so that each known namespace has its usual prefix, and no other namespace has that prefix.
 * Drivers can then go by names as written, and move XML between parts. Most parts come back as they are.
 */
export function withUsualPrefixes(xml: string): string {
  const declared = [...xml.matchAll(DECLARATION)].map(([, prefix = "", uri = ""]) => ({ prefix, uri }));
  if (declared.some(({ uri }) => uri.startsWith("http://purl.oclc.org/ooxml/")))
    throw new Unreadable("is saved as Strict Open XML, which does not merge");
  const rootPrefix = prefixOf(ROOT_TAG.exec(xml)?.[1] ?? "");
  const rootUri = declared.find(({ prefix }) => prefix === rootPrefix)?.uri ?? "";
  const usual = (prefix: string, uri: string) => {
    if (uri === rootUri && UNPREFIXED.includes(uri)) return "";
    const isTaken = prefix === "" ? uri !== rootUri && uri !== "" : Object.hasOwn(NAMESPACES, prefix);
    return PREFIXES.get(uri) ?? (isTaken ? `ns${hash("sha1", uri).slice(0, 8)}` : prefix);
  };
  return declared.every(({ prefix, uri }) => usual(prefix, uri) === prefix) ? xml : renamed(xml, usual);
}

function prefixOf(name: string): string {
  return name.slice(0, Math.max(name.indexOf(":"), 0));
}

function renamed(xml: string, usual: (prefix: string, uri: string) => string): string {
  const splices: Splice[] = [];
  const scopes = [new Map<string, string>()];
  const newPrefix = (prefix: string) => scopes.at(-1)?.get(prefix) ?? prefix;
  const newName = (name: string) =>
    [newPrefix(prefixOf(name)), name.slice(name.indexOf(":") + 1)].filter(Boolean).join(":");
  scanXml(xml, {
    open(name, attributes, start, end) {
      let scope = scopes.at(-1) as Map<string, string>;
      const fresh: Attributes = {};
      const entries = Object.entries(attributes) as [string, string][];
      for (const [key, uri] of entries.filter(([key]) => isDeclaration(key))) {
        const prefix = usual(key.slice(6), uri);
        scope = new Map(scope).set(key.slice(6), prefix);
        fresh[prefix ? `xmlns:${prefix}` : "xmlns"] = uri;
      }
      scopes.push(scope);
      for (const [key, value] of entries.filter(([key]) => !isDeclaration(key))) {
        const newKey = key.includes(":") ? newName(key) : key;
        fresh[newKey] = LISTS_PREFIXES.test(newKey) ? value.replace(/\S+/g, newPrefix) : value;
      }
      splices.push({ start, end, text: startTag(newName(name), fresh, xml[end - 2] === "/") });
    },
    close(name, start, end) {
      if (end > start) splices.push({ start, end, text: `</${newName(name)}>` });
      scopes.pop();
    },
  });
  return splice(xml, splices);
}

export function isDeclaration(attribute: string): boolean {
  return attribute === "xmlns" || attribute.startsWith("xmlns:");
}

/**
 * Call it on a part after putting XML from `sources` (whole parts) or of your own into it. It declares on the root
 * the prefixes that are now in use, and lists as ignorable those that were so at their source.
 */
export function declareNamespaces(xml: string, ...sources: string[]): string {
  const tag = ROOT_TAG.exec(xml) as RegExpExecArray;
  const attributes = rootAttributes(xml);
  const added: Attributes = {};
  const isUsed = (prefix: string) =>
    new RegExp(`<${prefix}:|\\s${prefix}:[\\w.-]+=["']|Requires="(?:[^"]* )?${prefix}[ "]`).test(xml);
  const declared = sources.flatMap((source) => [...source.matchAll(DECLARATION)]);
  const candidates = new Map([
    ...Object.entries(NAMESPACES),
    ...declared.flatMap(([, prefix, uri]) => (prefix && uri ? [[prefix, uri] as const] : [])),
  ]);
  for (const [prefix, uri] of candidates) {
    const own = attributes[`xmlns:${prefix}`];
    if (own === uri || !isUsed(prefix)) continue;
    if (own) throw new WholeFileClash(`The two versions mean different things by the XML prefix ${prefix}.`);
    added[`xmlns:${prefix}`] = uri;
  }
  if (Object.keys(added).length === 0) return xml;
  const ignorable = sources
    .flatMap((source) => rootAttributes(source)["mc:Ignorable"]?.split(/\s+/) ?? [])
    .filter((prefix) => added[`xmlns:${prefix}`]);
  const end = tag.index + tag[0].length;
  const isEmpty = tag[0].endsWith("/>");
  if (ignorable.length === 0)
    return splice(xml, [inserting(end - (isEmpty ? 2 : 1), startTag("", added).slice(1, -1))]);
  added["xmlns:mc"] = NAMESPACES.mc;
  added["mc:Ignorable"] = [attributes["mc:Ignorable"] ?? "", ...new Set(ignorable)].join(" ").trim();
  const text = startTag(tag[1] as string, { ...attributes, ...added }, isEmpty);
  return splice(xml, [{ start: tag.index, end, text }]);
}

function rootAttributes(xml: string): Attributes {
  return parseXml((ROOT_TAG.exec(xml)?.[0] ?? "").replace(/\/?>$/, "/>")).attributes;
}
