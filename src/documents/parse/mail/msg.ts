import type { Storage } from "../office/binary/storage.ts";
import type { ReadContext, Reading } from "../reading.ts";
import type { Attached } from "./message.ts";
import { attachmentName, type Lookup, PROPERTY, Properties, readOutlookItem, VALUE_TYPE } from "./outlook.ts";

const ENTRY_BYTES = 16;
/** The properties of meetings, tasks and contacts, by the numbers under which a file lists its ids for them. */
const NAMED = { Start: 0x820d, End: 0x820e, Due: 0x8105, Location: 0x8208, Repeats: 0x8232, Email: 0x8083 };

/** Outlook's MSG ([MS-OXMSG]). */
export function readMsg(root: Storage, context: ReadContext): Promise<Reading> {
  const properties = new Properties(lookupIn(root));
  const storagesOf = (prefix: string) =>
    root.storages().flatMap(([name, storage]) => (name.startsWith(prefix) ? storage : []));
  const recipients = storagesOf("__recip_").map((storage) => new Properties(lookupIn(storage), properties));
  const attachments = storagesOf("__attach_").flatMap((storage): Attached | [] => {
    const own = new Properties(lookupIn(storage), properties);
    const [name = "attachment", type] = [attachmentName(own), own.text(PROPERTY.mimeType)];
    const inner = storage.storage(streamName(PROPERTY.data, VALUE_TYPE.object));
    if (inner) return { name, extension: "", content: () => inner.toFile() };
    // A signed mail keeps its whole text in an attachment.
    const extension = type?.startsWith("multipart/") ? "eml" : undefined;
    const content = own.lookup(PROPERTY.data)?.bytes;
    return { name, type, extension, content: content ?? Buffer.from(own.text(PROPERTY.path) ?? "") };
  });
  return readOutlookItem(
    { properties, recipients, attachments, details: namedDetails(root, properties) },
    context,
  );
}

function streamName(id: number, type: number): string {
  return `__substg1.0_${(id * 0x10000 + type).toString(16).toUpperCase().padStart(8, "0")}`;
}

/** A text or bytes have a stream of their own. Numbers and times lie in a list. */
function lookupIn(storage: Storage): Lookup {
  const list = storage.stream("__properties_version1.0") ?? Buffer.alloc(0);
  return (id) => {
    for (const type of [VALUE_TYPE.text, VALUE_TYPE.narrowText, VALUE_TYPE.binary]) {
      const bytes = storage.stream(streamName(id, type));
      if (bytes) return { type, bytes };
    }
    // The list's header has another length in each kind of storage, so it is read from the end.
    for (let at = list.length - ENTRY_BYTES; at >= 8; at -= ENTRY_BYTES) {
      const type = list.readUInt16LE(at);
      if (list.readUInt16LE(at + 2) === id && (type === VALUE_TYPE.number || type === VALUE_TYPE.time))
        return { type, bytes: list.subarray(at + 8, at + 16) };
    }
    return undefined;
  };
}

function namedDetails(root: Storage, properties: Properties): Record<string, string | undefined> {
  const entries =
    root.storage("__nameid_version1.0")?.stream(streamName(3, VALUE_TYPE.binary)) ?? Buffer.alloc(0);
  const ids = new Map<number, number>();
  for (let at = 0; at + 8 <= entries.length; at += 8) {
    if (!(entries.readUInt8(at + 4) & 1))
      ids.set(entries.readUInt32LE(at), 0x8000 + entries.readUInt16LE(at + 6));
  }
  const valueAt = (id = -1) =>
    properties.lookup(id)?.type === VALUE_TYPE.time ? properties.time(id) : properties.text(id);
  return Object.fromEntries(
    Object.entries(NAMED).map(([label, number]) => [label, valueAt(ids.get(number))]),
  );
}
