import { bitmapFile } from "../../bitmap.ts";
import type { Element } from "../../markup/tree.ts";
import type { FormState } from "../../prose/fields.ts";
import type { Writer } from "../../prose/writer.ts";
import type { InnerFile, ReadContext } from "../../reading.ts";
import { Cursor } from "../binary/cursor.ts";
import { packagedFile, writeObjectFile } from "../binary/objects.ts";
import type { Fonts } from "./fonts.ts";
import { dataIn, findGroups, type Group, groupsIn, wordIn } from "./groups.ts";

const EXTENSIONS = {
  pngblip: "png",
  jpegblip: "jpg",
  emfblip: "emf",
  wmetafile: "wmf",
  dibitmap: "bmp",
  macpict: "pict",
};
const EMBEDDED = 2;
const USE_DEFAULT = 25;

export function pictureFile(picture: Group): InnerFile {
  const extension = Object.entries(EXTENSIONS).find(([word]) => wordIn(picture, word))?.[1] ?? "bin";
  return {
    name: `picture.${extension}`,
    content: () => (extension === "bmp" ? bitmapFile(dataIn(picture)) : dataIn(picture)),
  };
}

/** An OLE object, which RTF stores after a header that names its program. Returns false if its preview is needed. */
export function writeObject(object: Group, out: Writer, context: ReadContext): boolean {
  const stored = dataIn(findGroups(object, "objdata")[0]);
  if (stored.length < 8 || stored.readUInt32LE(4) !== EMBEDDED) return false;
  const cursor = new Cursor(stored, 8);
  try {
    const [name = ""] = cursor.repeat(3, () =>
      cursor.bytes(cursor.uint32()).toString("latin1").replace("\0", ""),
    );
    const content = stored.subarray(cursor.at + 4, cursor.at + 4 + cursor.uint32());
    const packaged = name === "Package" && packagedFile(content);
    if (!packaged) return writeObjectFile({ name, content: () => content }, out, context);
    out.aside(context.embed(packaged, "Embedded"));
    return true;
  } catch {
    context.omit("a damaged object");
    return false;
  }
}

export function formState(form: Group, fonts: Fonts): FormState {
  const number = (word: string) =>
    [form, ...groupsIn(form)].map((group) => wordIn(group, word)).find(Boolean)?.value;
  const result = number("ffres") ?? USE_DEFAULT;
  const entries = findGroups(form, "ffl").map((entry) => fonts.textOf(entry));
  return { value: result === USE_DEFAULT ? (number("ffdefres") ?? 0) : result, entries };
}

/** A shape's property, which is a name and a value. */
export function shapeProperty(shape: Group, name: string, fonts: Fonts): Group | undefined {
  const property = findGroups(shape, "sp", "shp", "shpgrp").find(
    (group) => group.name === "sp" && fonts.textOf(groupsIn(group)[0]).trim() === name,
  );
  return groupsIn(property)[1];
}

/** RTF stores an equation as Word's XML does, with an `m` before each name. */
export function equationElement(group: Group, fonts: Fonts): Element {
  const name = group.name?.startsWith("m") ? group.name.slice(1) : "";
  const text = fonts.textOf(group);
  // Some programs put formatting before the word that makes a group a run.
  const isRun = wordIn(group, "mr") !== undefined;
  const children = isRun ? [text] : groupsIn(group).map((child) => equationElement(child, fonts));
  return { name: isRun ? "t" : name, attributes: { val: text.trim() }, children };
}
