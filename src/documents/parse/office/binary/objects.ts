import { decodeCodePage, WESTERN } from "../../code-pages.ts";
import type { Writer } from "../../prose/writer.ts";
import { type InnerFile, orOmit, type ReadContext } from "../../reading.ts";
import { graphText, isGraph } from "./charts.ts";
import { classOf, controlText, isControl, readControl } from "./controls.ts";
import { Cursor } from "./cursor.ts";
import { equationText } from "./equation.ts";
import { isCompoundFile, Storage } from "./storage.ts";

const LABEL = "Embedded";
const DOCUMENT_STREAMS = [
  "WordDocument",
  "Workbook",
  "Book",
  "PowerPoint Document",
  "EncryptedPackage",
  "__properties_version1.0",
];

/** As `writeObject`, for an object that is a file. */
export function writeObjectFile(
  file: { name: string; content(): Buffer },
  out: Writer,
  context: ReadContext,
): boolean {
  try {
    const content = file.content();
    if (isCompoundFile(content)) return writeObject(Storage.open(content), file.name, out, context);
    out.aside(context.embed(file, LABEL));
    return true;
  } catch {
    context.omit(`the damaged object ${file.name}`);
    return false;
  }
}

/** Writes an OLE object: an equation or a control in place, a file after the paragraph. False if it is none of these. */
export function writeObject(object: Storage, name: string, out: Writer, context: ReadContext): boolean {
  // This add-in leaves its settings on every slide, as an object that nobody sees.
  if (object.stream("think-cellXML") || kindOf(object).startsWith("think-cell")) return true;
  const [equation, contents, workbook] = [
    equationIn(object),
    object.stream("contents"),
    object.stream("Workbook"),
  ];
  const spelt = equation && equationText(equation);
  const file = fileIn(object, name);
  if (spelt !== undefined) out.write(spelt);
  else if (contents && isControl(classOf(object)))
    out.write(` ${controlText(classOf(object), readControl(classOf(object), contents), context)} `);
  else if (workbook && isGraph(workbook))
    out.aside(orOmit(context, "charts", () => graphText(workbook)) ?? "");
  else if (file) out.aside(context.embed(file, LABEL));
  else context.omit(equation ? "an equation" : `an embedded ${kindOf(object)}`);
  return spelt !== undefined || file !== undefined;
}

/** Without the header of its stream. Old equations lie in the stream that any object may have. */
function equationIn(object: Storage): Buffer | undefined {
  const stream = object.stream("Equation Native");
  if (stream) return stream.subarray(stream[0]);
  return /Equation|MathType/.test(kindOf(object)) ? object.stream("\x01Ole10Native")?.subarray(4) : undefined;
}

function fileIn(object: Storage, name: string): InnerFile | undefined {
  const wrapped = wrappedFile(object);
  if (wrapped) return { ...wrapped, name: wrapped.name || name };
  return DOCUMENT_STREAMS.some((one) => object.stream(one))
    ? { name, extension: "", content: () => object.toFile() }
    : undefined;
}

/** The file that an object holds whole, such as an XLSX or a PDF. Few have a name. */
export function wrappedFile(object: Storage): InnerFile | undefined {
  const content = object.stream("Package") ?? object.stream("package_stream") ?? object.stream("CONTENTS");
  if (content && /^(?:PK|%PDF|\{\\rtf|BM)/.test(content.toString("latin1", 0, 5)))
    return { name: "", content };
  const native = object.stream("\x01Ole10Native");
  return native && packagedFile(native.subarray(4));
}

/** A file that was dropped into a document, or Paint's bitmap. */
export function packagedFile(native: Buffer): InnerFile | undefined {
  if (native.toString("latin1", 0, 2) === "BM") return { name: "", content: native };
  try {
    const cursor = new Cursor(native);
    if (cursor.uint16() !== 2) return undefined;
    const [label, path] = [cursor.terminated(), cursor.terminated()].map((text) =>
      decodeCodePage(WESTERN, text),
    );
    cursor.bytes(4);
    cursor.bytes(cursor.uint32());
    return { name: path?.split(/[\\/]/).at(-1) || (label ?? ""), content: cursor.bytes(cursor.uint32()) };
  } catch {
    return undefined;
  }
}

/** Such as "Microsoft Visio Drawing". */
function kindOf(object: Storage): string {
  return object.stream("\x01CompObj")?.toString("latin1", 32, 132).replace(/\0.*/s, "") || "object";
}
