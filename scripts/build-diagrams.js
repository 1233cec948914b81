// Builds the sandboxed page in which Mermaid draws diagrams.
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const MERMAID = "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js";

/** Returns the page's name, which like the script's holds a hash of the content. */
export function buildDiagramPage(outdir) {
  const script = [MERMAID, "web/files/markdown/diagram-frame.js"]
    .map((file) => readFileSync(file))
    .join("\n");
  const name = `diagrams-${hash("sha256", script).slice(0, 8)}`;
  writeFileSync(join(outdir, `${name}.js`), script);
  const page = `<!doctype html><meta charset="utf-8"><body><script src="${name}.js"></script>`;
  writeFileSync(join(outdir, `${name}.html`), page);
  return `${name}.html`;
}
