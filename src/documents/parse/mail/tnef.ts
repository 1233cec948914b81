import { Cursor } from "../office/binary/cursor.ts";
import type { ReadContext, Reading } from "../reading.ts";
import { attachmentName, type Lookup, PROPERTY, Properties, readOutlookItem, VALUE_TYPE } from "./outlook.ts";

type Values = Map<number, NonNullable<ReturnType<Lookup>>>;

const ATTRIBUTE = { newAttachment: 0x9002, messageProperties: 0x9003, attachmentProperties: 0x9005 };
/** The older attributes that stand for a property. */
const PROPERTY_OF: Record<number, number> = {
  32772: PROPERTY.subject,
  32780: PROPERTY.body,
  32783: PROPERTY.data,
  32784: PROPERTY.shortFileName,
  36871: PROPERTY.codePage,
};
/** By type, the values that take more than four bytes. */
const LONG_VALUES: Record<number, number> = { 5: 8, 6: 8, 7: 8, 20: 8, 64: 8, 72: 16 };
const WITH_LENGTH = [VALUE_TYPE.object, VALUE_TYPE.narrowText, VALUE_TYPE.text, VALUE_TYPE.binary];
const IS_LIST = 0x1000;
const GUID_BYTES = 16;

/** `winmail.dat`, in which Outlook sends a mail's formatted body and attachments ([MS-OXTNEF]). */
export function readTnef(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const cursor = new Cursor(bytes, 6);
  const message: Values = new Map();
  const files: Values[] = [];
  while (cursor.at + 11 <= bytes.length) {
    const [level, id] = [cursor.uint8(), cursor.uint32() & 0xffff];
    const data = cursor.bytes(cursor.uint32());
    cursor.bytes(2);
    if (id === ATTRIBUTE.newAttachment) files.push(new Map());
    const values = (level === 2 && files.at(-1)) || message;
    const property = PROPERTY_OF[id];
    if (property) values.set(property, { type: VALUE_TYPE.narrowText, bytes: data });
    else if (id === ATTRIBUTE.messageProperties || id === ATTRIBUTE.attachmentProperties)
      readValues(new Cursor(data), values);
  }
  const properties = new Properties((id) => message.get(id));
  const attachments = files.map((values) => {
    const { type, bytes = Buffer.alloc(0) } = values.get(PROPERTY.data) ?? {};
    const name = attachmentName(new Properties((id) => values.get(id), properties)) ?? "attachment";
    return { name, content: bytes.subarray(type === VALUE_TYPE.object ? GUID_BYTES : 0) };
  });
  return readOutlookItem({ properties, recipients: [], attachments }, context);
}

function readValues(cursor: Cursor, values: Values): void {
  const counted = () => {
    const bytes = cursor.bytes(cursor.uint32());
    cursor.align(4);
    return bytes;
  };
  cursor.repeat(cursor.uint32(), () => {
    const [stored, id] = [cursor.uint16(), cursor.uint16()];
    // Ids from here on are followed by a name or a number.
    if (id >= 0x8000) cursor.bytes(GUID_BYTES + 4).readUInt32LE(GUID_BYTES) ? counted() : cursor.uint32();
    const type = stored & ~IS_LIST;
    const hasLength = WITH_LENGTH.includes(type);
    const count = hasLength || stored & IS_LIST ? cursor.uint32() : 1;
    const [bytes] = cursor.repeat(count, () =>
      hasLength ? counted() : cursor.bytes(LONG_VALUES[type] ?? 4),
    );
    if (bytes) values.set(id, { type, bytes });
  });
}
