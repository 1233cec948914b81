// Builds dist/web/: the page, and under assets/ everything that it loads, named by content.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { buildDiagramPage, MERMAID } from "./build-diagrams.js";
import { copyPdfAssets } from "./build-pdf.js";

const ENTRY = "web/main.tsx";
const addressOf = (file) => `/assets/${basename(file)}`;

const SHARED = {
  outdir: "dist/web/assets",
  publicPath: "/assets",
  entryNames: "[name]-[hash]",
  bundle: true,
  minify: true,
  metafile: true,
  target: "es2022",
  format: "esm",
  loader: { ".woff2": "file", ".svg": "file", ".wasm": "file" },
  logLevel: "warning",
};

export async function buildWeb() {
  const worker = await build({ ...SHARED, entryPoints: ["web/files/sheets/reader/worker.ts"] });
  const workerFile = Object.keys(worker.metafile.outputs).find((file) => file.endsWith(".js"));
  const { metafile } = await build({
    ...SHARED,
    entryPoints: [ENTRY],
    splitting: true,
    define: {
      WORKBOOK_WORKER: JSON.stringify(addressOf(workerFile)),
      DIAGRAM_PAGE: JSON.stringify(addressOf(buildDiagramPage(SHARED.outdir))),
    },
  });
  copyPdfAssets("dist/web/assets");
  const outputs = Object.entries(metafile.outputs);
  const [script, { cssBundle, imports }] = outputs.find(([, { entryPoint }]) => entryPoint === ENTRY);
  // The entry's style sheet holds the rules of every part that loads on demand.
  for (const [file] of outputs) if (file.endsWith(".css") && file !== cssBundle) rmSync(file);
  const [icon] = outputs.find(([file]) => /\/logo-\w+\.svg$/.test(file));
  const tags = [
    `<link rel="icon" href="${addressOf(icon)}">`,
    `<link rel="stylesheet" href="${addressOf(cssBundle)}">`,
    ...imports
      .filter(({ kind }) => kind === "import-statement")
      .map(({ path }) => `<link rel="modulepreload" href="${addressOf(path)}">`),
    `<script type="module" src="${addressOf(script)}"></script>`,
  ];
  const page = readFileSync("web/index.html", "utf8").replace("<!-- assets -->", tags.join(""));
  writeFileSync("dist/web/index.html", page);
  return {
    metafile: { ...metafile, inputs: { [MERMAID]: {}, ...worker.metafile.inputs, ...metafile.inputs } },
  };
}
