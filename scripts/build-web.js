// Builds dist/web/: the page, and under assets/ everything that it loads, named by content.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { copyPdfAssets } from "./build-pdf.js";

const ENTRY = "web/main.tsx";
const addressOf = (file) => `/assets/${basename(file)}`;

export async function buildWeb() {
  const { metafile } = await build({
    entryPoints: [ENTRY],
    outdir: "dist/web/assets",
    publicPath: "/assets",
    entryNames: "[name]-[hash]",
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    format: "esm",
    target: "es2022",
    loader: { ".woff2": "file", ".svg": "file", ".wasm": "file" },
    logLevel: "warning",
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
  return { metafile };
}
