import { readRange } from "../../documents/read-range.ts";
import { readFrontMatter } from "../../knowledge/pages/front-matter.ts";

/** A wiki page's front matter. */
export interface Front {
  title: string;
  description: string;
  bytes: number;
}

const MAX_FRONT_BYTES = 64 * 1024;

export function frontOf(file: string): Front | undefined {
  const text = readRange(file, 0, MAX_FRONT_BYTES).toString();
  const { title, description, bodyStart } = readFrontMatter(text);
  return title ? { title, description, bytes: Buffer.byteLength(text.slice(0, bodyStart)) } : undefined;
}
