// A page edit in a large wiki beside one in a small wiki, and what a busy curator does to its source's writer.
import { curate, modelSettings } from "../src/agents/index.ts";
import { calls, ScriptedModel } from "../test/support/model.ts";
import { newWiki, page, put } from "../test/wiki/pages.ts";
import { flushDisk, interleave, median, time, times } from "./support/measure.ts";
import { readOptions } from "./support/options.ts";
import { startCairn } from "./support/programs.ts";
import { figure, printMachine, ratio, startTable } from "./support/report.ts";

const options = readOptions({ pages: 10_000, samples: 30, changes: 300, layouts: ["folders", "flat"] });
const SMALL = 100;
const TARGET = 1.5;

const server = await startCairn();
const source = await server.project(
  Object.fromEntries(times(100, (index) => [`doc-${index}.txt`, `${index}`])),
);
const cite = (index: number) => `[cite: ${source.name}@1:doc-${index % 100}.txt]`;
printMachine();

/** Pages of about 1 KB, each with three links and a citation. */
async function makeWiki(size: number, layout: string) {
  const pathOf = (index: number) =>
    `${layout === "flat" ? "" : `topic-${Math.floor(index / 100)}/`}page-${index}.md`;
  const textOf = (index: number) => {
    const links = times(3, (step) => `[[page-${(index * 7 + step) % size}]]`).join(" ");
    return page(
      `Subject ${index}`,
      `${links} ${cite(index)}\n${`A remark on subject ${index}. `.repeat(35)}`,
    );
  };
  const wiki = await newWiki(
    server,
    Object.fromEntries(times(size, (index) => [pathOf(index), textOf(index)])),
  );
  await wiki.find({ question: "remark" });
  const folder = await server.admin.checkout(wiki);
  let edits = 0;
  const edit = (addition: (index: number) => string) => {
    const index = (++edits * 37) % size;
    return { [pathOf(index)]: `${textOf(index)}Edit ${edits} ${addition(index + 1)}\n` };
  };
  const add = () => ({
    [pathOf(0).replace("page-0", `new-${++edits}`)]: page(`New ${edits}`, `[[page-1]] ${cite(1)}`),
  });
  return { wiki, folder, edit, add };
}

async function compareEdits(): Promise<boolean> {
  const printRow = startTable("One page edit, median ms:", [
    "Edit",
    `${SMALL} pages`,
    `${options.pages} pages`,
    "Ratio",
  ]);
  const citedAndLinked = (index: number) => `${cite(index)} [[page-${index}]]`;
  const api = ({ wiki, edit }) => time(() => put(wiki, edit(citedAndLinked)));
  const cli = (addition) => (made) => time(() => made.folder.save(made.edit(addition)));
  const ways = {
    "CLI, text": cli(() => ""),
    "CLI, new link and citation": cli(citedAndLinked),
    "CLI, new page": ({ folder, add }) => time(() => folder.save(add())),
    "API, new link and citation": api,
  };
  let isMet = true;
  for (const layout of options.layouts) {
    const wikis = [await makeWiki(SMALL, layout), await makeWiki(options.pages, layout)];
    flushDisk();
    for (const [name, way] of Object.entries(ways)) {
      const samplers = wikis.map((made) => () => way(made));
      const [small, large] = (await interleave(samplers, options.samples)).map(median);
      printRow([`${name} (${layout})`, figure(small), figure(large), ratio(large, small)]);
      isMet &&= large <= TARGET * small;
    }
  }
  return isMet;
}

/** The writer is strict, so any write by another to its project would send it back. */
async function writeBesideCurator(): Promise<boolean> {
  const [wiki, model] = [await newWiki(server), await ScriptedModel.start()];
  await wiki.wiki.addSource(source.name);
  let written = 0;
  const write = () =>
    calls("write_page", { path: `note-${++written}.md`, text: page(`Note ${written}`, cite(0)) });
  model.script(({ text }) => (text.includes("Staged") ? calls("finish", { summary: "Take note" }) : write()));
  let isWriting = true;
  const curating = (async () => {
    const settings = modelSettings(model.env());
    while (isWriting)
      for await (const event of curate(server.admin.sdk, { wiki: wiki.name, settings }))
        if (event.event === "error") throw event.error;
  })();
  let refusals = 0;
  for (let base = (await source.state()).seq, index = 0; index < options.changes; index++) {
    const files = [{ path: `doc-${index % 100}.txt`, text: `Version ${index}` }];
    const receipt = await source
      .commit({ message: "Edit", base, strict: true, files })
      .catch(() => void refusals++);
    base = (receipt ?? (await source.state())).seq;
  }
  const { seq: curated } = await wiki.state();
  isWriting = false;
  await curating;
  model.close();
  const columns = ["Source changes", "Curator's changes meanwhile", "Conflicts or retries"];
  startTable(
    "A strict writer beside a curator that never pauses:",
    columns,
  )([options.changes, curated, refusals].map(String));
  return refusals === 0 && curated > 0;
}

const results = [await compareEdits(), await writeBesideCurator()];
process.exit(results.every(Boolean) ? 0 : 1);
