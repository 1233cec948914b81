import type { FileChange } from "../../model/schemas/changes.ts";
import { load, type Spool } from "../../system/spool.ts";
import { type FileEntry, isEncoded, leastJsonBytes, MAX_WHOLE_BODY_BYTES } from "../sdk/http/json-body.ts";

/** The `files` of a change that is being made. Past the first few MiB they wait in `spool`, as JSON. */
export class FileEntries {
  readonly all: FileEntry[] = [];
  private bytes = 0;

  constructor(private readonly spool: Spool) {}

  add(file: FileChange): void {
    this.bytes += leastJsonBytes(file);
    if (this.bytes <= MAX_WHOLE_BODY_BYTES) return void this.all.push(file);
    const json = this.spool.hold(Buffer.from(JSON.stringify(file)));
    this.all.push({ path: file.path, length: json.length, read: () => load(json) });
  }
}

export function decoded(entry: FileEntry): FileChange {
  return isEncoded(entry) ? JSON.parse(new TextDecoder().decode(entry.read())) : entry;
}
