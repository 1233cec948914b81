// Fails when an import under src/ or web/ points up the layers, across a forbidden pair, or round in a circle.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const BASE = ["model", "collections", "merge", "api", "system", "git"];
const SERVICE = [...BASE, "storage", "jobs", "service"];
/** The pure rules of a wiki's pages. The rest of `knowledge` is the plug-in, which only the server loads. */
const PAGES = "knowledge/pages";
const MAY_IMPORT = {
  model: [],
  collections: [],
  merge: ["model", "collections"],
  formulas: ["model", "collections", "merge"],
  api: ["model"],
  system: ["model"],
  git: ["model", "collections", "system"],
  storage: BASE,
  control: [...BASE, "storage", "jobs"],
  jobs: ["model", "collections", "system", "storage"],
  service: [...BASE, "storage", "jobs"],
  [PAGES]: ["model"],
  knowledge: [...SERVICE, PAGES],
  documents: [...SERVICE, "formulas"],
  webhooks: SERVICE,
  search: [...SERVICE, "documents", PAGES],
  client: [...BASE, PAGES],
  agents: [...BASE, "client", PAGES],
  mcp: [...BASE, "client", PAGES],
  server: [
    ...SERVICE,
    "control",
    "documents",
    "webhooks",
    "search",
    "client",
    "agents",
    "mcp",
    "knowledge",
    PAGES,
  ],
  cli: [...BASE, "client", "agents", "mcp", "server", PAGES],
};

const layerOf = (file) => (file.startsWith(`src/${PAGES}/`) ? PAGES : file.split("/")[1]);
const files = ["src", "web"]
  .flatMap((root) => readdirSync(root, { recursive: true }).map((file) => join(root, file)))
  .filter((file) => /(?<!\.test)\.tsx?$/.test(file));
const importsOf = new Map(
  files.map((file) => {
    const specifiers = readFileSync(file, "utf8").matchAll(/(?:from |import\(|import )"(\.[^"]+\.tsx?)"/g);
    return [file, [...specifiers].map(([, specifier]) => join(dirname(file), specifier))];
  }),
);

/** Whether a file and all that it imports do without Node. */
const isPure = (file) =>
  !readFileSync(file, "utf8").includes('from "node:') && importsOf.get(file).every(isPure);
const suitsWeb = (file) =>
  file.startsWith("web/") ||
  file === "src/client/browser.ts" ||
  (["model", "collections", "merge", "formulas", "api", PAGES].includes(layerOf(file)) && isPure(file));

const faults = [];
for (const [file, imports] of importsOf) {
  const allowed = [layerOf(file), ...(MAY_IMPORT[layerOf(file)] ?? [])];
  for (const target of imports) {
    const isAllowed = file.startsWith("web/") ? suitsWeb(target) : allowed.includes(layerOf(target));
    const leaksWiki = file.startsWith("src/client/checkout/") && /\/knowledge\//.test(target);
    // A migration must do for ever what it did when it was released.
    const leavesMigrations = file.includes("/migrations/") && !target.includes("/migrations/");
    if (!isAllowed || leaksWiki || leavesMigrations) faults.push(`${file} may not import ${target}`);
  }
}

const cleared = new Set();
function findCircles(file, trail) {
  if (trail.includes(file)) faults.push(`circle: ${[...trail.slice(trail.indexOf(file)), file].join(" → ")}`);
  else if (!cleared.has(file)) {
    for (const target of importsOf.get(file) ?? []) findCircles(target, [...trail, file]);
    cleared.add(file);
  }
}
for (const file of files) findCircles(file, []);

console.log(faults.join("\n") || `The imports of ${files.length} files all point down.`);
process.exitCode = faults.length > 0 ? 1 : 0;
