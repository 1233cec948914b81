import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { GrepRequest } from "../../api/search.ts";
import type { Project } from "../../service/project.ts";
import { searchableText } from "../contents.ts";
import { checkedGrep } from "../search-index.ts";
import { formOf } from "../store/text-files.ts";
import type { GrepResult } from "../types.ts";
import { grep, type Texts } from "./grep.ts";

/** Searches texts that came with the request. A client has no ripgrep, and its patterns must mean the same. */
export async function grepDrafts(
  project: Project,
  { drafts = [], ...asked }: GrepRequest,
): Promise<GrepResult> {
  const query = checkedGrep(asked);
  const folder = project.cell.scratch.makeFolder("drafts");
  try {
    const files: Texts["files"] = [];
    for (const { path, base64 } of drafts) {
      const [name, bytes] = [
        String(files.length),
        Buffer.from(await searchableText(Buffer.from(base64, "base64"))),
      ];
      await writeFile(join(folder, name), bytes);
      files.push({ path, name, size: bytes.length, form: formOf(bytes) });
    }
    return await grep({ folder, files, layoutOf: () => ({ pages: [], breaks: [] }) }, query);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
