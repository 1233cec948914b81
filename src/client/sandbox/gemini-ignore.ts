import { appendFileSync, lstatSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CONFLICTS_FOLDER, KNOWLEDGE_FOLDER, PARSED_FOLDER } from "../../model/paths.ts";
import { readText, removeFile } from "../../system/files.ts";

export const GEMINI_IGNORE = ".geminiignore";

/** Gemini CLI hides whatever Git passes over, unless its ignore file has these lines. */
export const SHOWN_TO_GEMINI = [PARSED_FOLDER, KNOWLEDGE_FOLDER, CONFLICTS_FOLDER].flatMap((name) => [
  `!/${name}/`,
  `!/${name}/**`,
]);

/** Gives a run's folder that file, unless the project has its own. Returns a function that takes it away again. */
export function addGeminiIgnore(dir: string): () => void {
  const [file, exclude] = [join(dir, GEMINI_IGNORE), join(dir, ".git/info/exclude")];
  if (lstatSync(file, { throwIfNoEntry: false })) return () => {};
  const [text, rule] = [`${SHOWN_TO_GEMINI.join("\n")}\n`, `\n/${GEMINI_IGNORE}\n`];
  if (!readText(exclude)?.includes(rule)) appendFileSync(exclude, rule);
  writeFileSync(file, text);
  return () => {
    if (readText(file) === text) removeFile(file);
  };
}
