// Builds the sandboxed page in which Mermaid draws diagrams.
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const MERMAID = "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js";

/** Returns the page's name. Its script is inside it, so the sandbox need load nothing. */
export function buildDiagramPage(outdir) {
  const sources = [MERMAID, "web/files/markdown/diagram-frame.js"].map((file) => readFileSync(file));
  // These would end the script, or keep it from ending.
  const script = sources.join("\n").replace(/<(?=!--|\/script)/gi, "\\x3c");
  const policy = `script-src 'sha256-${hash("sha256", script, "base64")}'`;
  const head = `<meta charset="utf-8"><meta http-equiv="content-security-policy" content="${policy}">`;
  const name = `diagrams-${hash("sha256", script).slice(0, 8)}.html`;
  writeFileSync(join(outdir, name), `<!doctype html>${head}<body><script>${script}</script>`);
  return name;
}
