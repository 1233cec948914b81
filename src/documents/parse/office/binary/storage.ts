import { getOrInsert } from "../../../../collections/get-or-insert.ts";
import { Unreadable } from "../../reading.ts";
import { inTime, sheetjs } from "../sheets/sheetjs.ts";

const SIGNATURE = Buffer.from("d0cf11e0a1b11ae1", "hex");
const STREAM = 2;

export function isCompoundFile(bytes: Buffer): boolean {
  return bytes.subarray(0, SIGNATURE.length).equals(SIGNATURE);
}

function readEntries(bytes: Buffer) {
  try {
    return inTime(bytes, () => sheetjs.CFB.read(bytes, { type: "buffer" }));
  } catch {
    throw Unreadable.damaged();
  }
}

/** A folder in a compound file, the container of Office's binary formats. Names of streams ignore letter case. */
export class Storage {
  /** The program that it belongs to, as 16 bytes in hexadecimal. */
  classId = "";
  private readonly streams = new Map<string, { name: string; bytes: Buffer }>();
  private readonly children = new Map<string, Storage>();

  static open(bytes: Buffer): Storage {
    const { FileIndex, FullPaths } = readEntries(bytes);
    const root = new Storage();
    for (const [index, { type, content, clsid = "" }] of FileIndex.entries()) {
      const names: string[] = FullPaths[index].split("/").slice(1).filter(Boolean);
      const name = type === STREAM ? names.pop() : undefined;
      if (names.length > 100) throw Unreadable.tooDeep();
      const parent = names.reduce(
        (outer, one) => getOrInsert(outer.children, one, () => new Storage()),
        root,
      );
      if (name)
        parent.streams.set(name.toLowerCase(), {
          name,
          bytes: Buffer.isBuffer(content) ? content : Buffer.from(content ?? []),
        });
      else parent.classId ||= clsid;
    }
    return root;
  }

  stream(name: string): Buffer | undefined {
    return this.streams.get(name.toLowerCase())?.bytes;
  }

  storage(name: string): Storage | undefined {
    return this.children.get(name);
  }

  storages(): [name: string, storage: Storage][] {
    return [...this.children].sort(([a], [b]) => (a < b ? -1 : 1));
  }

  /** As a compound file of its own. */
  toFile(): Buffer {
    const file = sheetjs.CFB.utils.cfb_new();
    const add = (storage: Storage, path: string) => {
      for (const { name, bytes } of storage.streams.values())
        sheetjs.CFB.utils.cfb_add(file, `${path}/${name}`, bytes, { unsafe: true });
      for (const [name, child] of storage.children) add(child, `${path}/${name}`);
    };
    add(this, "");
    return sheetjs.CFB.write(file, { type: "buffer" });
  }
}
