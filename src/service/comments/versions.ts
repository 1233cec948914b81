import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { FileText } from "../../merge/places/text-places.ts";
import { decodeFile } from "../../merge/text/encoding.ts";
import { parsePointer } from "../../model/pointer.ts";
import { MAX_WHOLE_TEXT_MIB, type ParsedTexts, wholeTextOf } from "../history/diff.ts";
import type { ProjectView } from "../read/view.ts";

/** One version of a file. */
export interface FileVersion {
  view: ProjectView;
  path: string;
  oid: string;
}

export type Reading = { file: FileText; textId?: string } | { lack: string } | "pending";

const POLL_MS = 100;

/** Reads the text that comments are placed in. */
export class VersionTexts {
  /** `decodeLegacy` reads a text that is not Unicode as search does. */
  constructor(
    private readonly texts: ParsedTexts,
    private readonly decodeLegacy: (bytes: Buffer) => Promise<string>,
  ) {}

  /** A file's own text, or a large file's parsed text. `wantsParsed` asks for that of markup too. It waits for a parser until `untilMs`. */
  async read(version: FileVersion, wantsParsed: boolean, untilMs: number): Promise<Reading> {
    const { view, path } = version;
    const blob = await view.read(version.oid);
    const source = parsePointer(blob) ?? (wantsParsed ? { oid: version.oid, size: blob.length } : undefined);
    if (!source)
      return blob.length > MAX_WHOLE_TEXT_MIB * 1024 ** 2
        ? { lack: `Its text is over ${MAX_WHOLE_TEXT_MIB} MiB.` }
        : this.ownText(path, blob);
    for (; ; await sleep(POLL_MS)) {
      const textId = await this.idOf(version);
      const { compared, text, note = "" } = await wholeTextOf(view, this.texts, path, source);
      if (text && compared === "content") return this.ownText(path, text);
      if (text) return { file: { path, text: text.toString(), isParsed: true }, textId: textId ?? "" };
      if (compared !== "pending") return { lack: note };
      if (Date.now() > untilMs) return "pending";
    }
  }

  /** Names a version's parsed text, which changes when it is parsed anew. */
  async idOf({ view, path, oid }: FileVersion): Promise<string | undefined> {
    const { size, pointer } = await view.blobFacts(oid);
    const [result] = await this.texts.results(view.project, [
      { path, source: pointer?.oid ?? oid, size: pointer?.size ?? size },
    ]);
    return result?.text && basename(result.text.key);
  }

  private async ownText(path: string, bytes: Buffer): Promise<Reading> {
    const decoded = decodeFile(bytes);
    if (!decoded) return { lack: "It is no text." };
    const text = decoded.encoding === "legacy" ? await this.decodeLegacy(bytes) : decoded.text;
    return { file: { path, text, isParsed: false } };
  }
}
