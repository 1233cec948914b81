import { tickBox } from "../../prose/marks.ts";
import type { ReadContext } from "../../reading.ts";
import { Cursor } from "./cursor.ts";
import { isCompoundFile, Storage } from "./storage.ts";

export interface ControlState {
  value?: string;
  caption?: string;
}

/** Controls of Microsoft Forms ([MS-OFORMS]), by how their class ids start. */
const WITH_VALUE = /^8BD21D[1-6]0/i;
const TICK_BOXES = /^8BD21D[4-6]0/i;
const WITH_CAPTION = /^(?:D7053240|978C9E23)/i;
const WITHOUT_TEXT = /^(?:79176FB0|DFD181E0|4C599241)/i;
/** The size of each field that a control may store before its texts, in order. */
const VALUE_FIELDS = [
  4, 4, 4, 4, 1, 1, 1, 1, 0, 2, 4, 2, 2, 2, 2, 2, 1, 1, 1, 0, 1, 1, 4, 4, 4, 4, 4, 2, 2, 2, 0, 0, 4,
];
const VALUE_FIELD = { size: 8, value: 22, caption: 23 };
const LABEL_FIELDS = [4, 4, 4, 4, 4, 0, 1, 4, 2, 2, 2, 2, 2];
const BUTTON_FIELDS = [4, 4, 4, 4, 4, 0, 1, 2, 2, 0, 2];
const CAPTION_FIELD = 3;

/** The first field of a class id, which a compound file stores backwards. */
export function classOf({ classId }: Pick<Storage, "classId">): string {
  return Buffer.from(classId.slice(0, 8), "hex").reverse().toString("hex");
}

export function isControl(classId: string): boolean {
  return [WITH_VALUE, WITH_CAPTION, WITHOUT_TEXT].some((kind) => kind.test(classId.replace("{", "")));
}

/** What an ActiveX control shows. */
export function controlText(classId: string, state: ControlState | undefined, context: ReadContext): string {
  if (!state || !isControl(classId)) context.omit("a form control");
  const { value = "", caption = "" } = state ?? {};
  return (
    TICK_BOXES.test(classId.replace("{", "")) && state
      ? `${tickBox(value === "1")} ${caption}`
      : `${caption} ${value}`
  ).trim();
}

/** What a control shows, from its class id and the fields after it. */
export function activeXIn(stored: Buffer, context: ReadContext): string {
  const classId = classOf({ classId: stored.toString("hex", 0, 16) });
  return controlText(classId, readControl(classId, stored), context);
}

/** `stored` is a compound file, or the control's fields with or without its class id before them. */
export function readControl(classId: string, stored: Buffer): ControlState | undefined {
  try {
    const bytes = isCompoundFile(stored)
      ? Storage.open(stored).stream("contents")
      : stored.subarray(stored.readUInt16LE() === 0x200 ? 0 : 16);
    return readFields(classId.replace("{", ""), new Cursor(bytes ?? Buffer.alloc(0), 4));
  } catch {
    return undefined;
  }
}

function readFields(classId: string, cursor: Cursor): ControlState {
  const hasValue = WITH_VALUE.test(classId);
  if (!hasValue && !WITH_CAPTION.test(classId)) return {};
  const mask = cursor.bytes(hasValue ? 8 : 4);
  const has = (bit: number) => ((mask[bit >> 3] ?? 0) >> (bit % 8)) & 1;
  const fields = (hasValue ? VALUE_FIELDS : /^D/i.test(classId) ? BUTTON_FIELDS : LABEL_FIELDS).map(
    (size, bit) => {
      if (!size || !has(bit)) return 0;
      cursor.align(size);
      return cursor.bytes(size).readUIntLE(0, size);
    },
  );
  // The top bit of a text's length says that each character takes one byte.
  const text = (field = 0) => {
    cursor.align(4);
    return cursor.bytes(field & 0x7fffffff).toString(field >>> 31 ? "latin1" : "utf16le");
  };
  if (!hasValue) return { caption: text(fields[CAPTION_FIELD]) };
  cursor.align(4);
  cursor.bytes(has(VALUE_FIELD.size) ? 8 : 0);
  return { value: text(fields[VALUE_FIELD.value]), caption: text(fields[VALUE_FIELD.caption]) };
}
