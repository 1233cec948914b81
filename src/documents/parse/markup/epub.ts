import { posix } from "node:path";
import { decodeText } from "../decode-text.ts";
import type { Package } from "../office/package.ts";
import { type ReadContext, type Reading, Unreadable } from "../reading.ts";
import { joinLines } from "../text.ts";
import { pageText, parseHtml } from "./html.ts";
import { findAll, indexBy, textOf } from "./tree.ts";

export function readEpub(zip: Package, context: ReadContext): Reading {
  // Fonts alone are scrambled in many books that anyone may read.
  if (/CipherReference[^>]+\.x?html?"/i.test(zip.text("META-INF/encryption.xml")))
    throw Unreadable.encrypted();
  const root = findAll(zip.xml("META-INF/container.xml"), "rootfile")[0]?.attributes["full-path"] ?? "";
  const about = zip.xml(root);
  const items = indexBy(findAll(about, "item"), "id");
  const spine = findAll(about, "itemref").map(({ attributes }) => items.get(attributes.idref));
  if (spine.length === 0) throw new Unreadable("failed", "The book lists no pages, and may be damaged.");
  // Notes and the table of contents may lie outside the reading order.
  const others = [...items.values()].filter(({ attributes }) => attributes["media-type"]?.includes("html"));
  const gaps: string[] = [];
  const chapters = [...new Set([...spine, ...others])].map((item) => {
    const { href = "", "media-type": type = "" } = item?.attributes ?? {};
    const part = zip.resolve(root, href);
    if (!zip.has(part)) return void gaps.push(`${posix.basename(part) || "A chapter"} is missing.`);
    if (type.startsWith("image/")) return context.picture(zip.file(part));
    const resources = (address: string) => {
      const target = zip.resolve(part, address);
      return zip.has(target) ? zip.file(target) : undefined;
    };
    return pageText(parseHtml(decodeText(zip.read(part))), context, resources);
  });
  const [title, author, created] = ["title", "creator", "date"].map((name) => textOf(about, name));
  return {
    parts: [joinLines([title ?? "", ...chapters.map((text) => text ?? "")])],
    gaps,
    metadata: { title, author, created },
  };
}
