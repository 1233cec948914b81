import { markHidden, tickBox } from "../prose/marks.ts";
import { labelled, oneLine } from "../text.ts";
import { type Handle, pdfium, readString } from "./pdfium.ts";

const [BUTTON, TICK_BOX, RADIO, COMBO, LIST, SIGNATURE] = [1, 2, 3, 4, 5, 7];
const UNSEEN_FLAGS = 2 | 32;

/** A version number, then null for every callback. PDFium keeps the pointer. */
const NO_CALLBACKS = Buffer.alloc(1024);
NO_CALLBACKS.writeInt32LE(1);

export interface Field {
  /** What the page shows in its place. */
  shown: string;
  /** Its name and value. */
  line: string;
  /** It has no value, but its appearance may hold words. */
  isDrawn?: boolean;
}

/** The document's form, if it has one. Close it before the document. */
export function openForm(document: Handle): Handle {
  return pdfium.formType(document) ? pdfium.openForm(document, NO_CALLBACKS) : 0;
}

export function fieldOf(widget: Handle, form: Handle): Field {
  const own = (key: string) => readString((out, size) => pdfium.annotationText(widget, key, out, size));
  const listed = (call: typeof pdfium.fieldName) => readString((out, size) => call(form, widget, out, size));
  const type: number = pdfium.fieldType(form, widget);
  // Merging PDFs often keeps the fields and loses the form that lists them.
  const name = listed(pdfium.fieldName) || own("T") || "Field";
  const hint = oneLine(listed(pdfium.fieldHint) || own("TU"));
  const note = hint && hint !== name ? ` (${hint})` : "";
  const value = listed(pdfium.fieldValue) || own("V");
  const isSeen = !(pdfium.annotationFlags(widget) & UNSEEN_FLAGS);

  if (type === BUTTON) return { shown: "", line: "" };
  if (type === SIGNATURE || own("FT") === "Sig") {
    const isSigned = pdfium.annotationHas(widget, "V");
    return { shown: "", line: isSigned ? `${name}: signed${note}` : "", isDrawn: isSigned };
  }
  if (type === TICK_BOX || type === RADIO || own("FT") === "Btn" || (type < 0 && own("AS"))) {
    const state = own("AS") || value;
    const isTicked = pdfium.isTicked(form, widget) || (state !== "" && state !== "Off");
    const line = isTicked
      ? `☒ ${name}: ${value && value !== "Off" ? value : state}${note}`
      : `☐ ${name}${note}`;
    return { shown: isSeen ? tickBox(isTicked) : "", line: isTicked || type !== RADIO ? line : "" };
  }
  const shown = ((type === COMBO || type === LIST) && chosenOptions(widget, form)) || value;
  const line = shown.trim() && labelled(name, isSeen ? shown : markHidden(shown)) + note;
  return {
    shown: isSeen ? oneLine(shown) : "",
    line,
    isDrawn: isSeen && !shown && pdfium.annotationHas(widget, "AP"),
  };
}

/** A list shows labels, where its value is a code. */
function chosenOptions(widget: Handle, form: Handle): string {
  const indexes = Array.from({ length: pdfium.optionCount(form, widget) }, (_, index) => index);
  return indexes
    .filter((index) => pdfium.isChosen(form, widget, index))
    .map((index) => readString((out, size) => pdfium.optionLabel(form, widget, index, out, size)))
    .join(", ");
}
