// Times what a person waits for in Chromium, in a small project and in a large one, with scripts cached.
// A fifth of each project's files lie in one folder.
import { splitPath } from "../src/model/paths.ts";
import { launchBrowser } from "../test/support/browser.ts";
import { WebApp } from "../test/web/support.ts";
import { noteText } from "./support/content.ts";
import { flushDisk, interleave, median, times } from "./support/measure.ts";
import { readOptions } from "./support/options.ts";
import { type Goal, startClock } from "./support/page-clock.ts";
import { startCairn } from "./support/programs.ts";
import { figure, medianAndP99, printMachine, ratio, startTable } from "./support/report.ts";

const { files, samples } = readOptions({ files: 100_000, samples: 7 });
const SMALL = 100;
const PER_FOLDER = 80;
const PER_CHANGE = 5000;

const [server, browser] = await Promise.all([startCairn(), launchBrowser()]);
const page = await Object.assign(new WebApp(), { server, browser }).open("/");
const clock = await startClock(page);
const anyBelow = (limit: number) => Math.floor(Math.random() * limit);

async function makeProject(count: number) {
  const project = await server.project();
  const wide = count / 5;
  const pathOf = (index: number) =>
    `${index < wide ? "wide" : `notes/${Math.floor((index - wide) / PER_FOLDER)}`}/note-${index}.md`;
  const notes = times(count, (index) => ({
    path: pathOf(index),
    text: `Topic${index}x.\n\n${noteText()}\nSee [[note-${(index + 1) % count}]].\n`,
  }));
  for (let from = 0; from < count; from += PER_CHANGE)
    await project.commit({ message: "Add notes", files: notes.slice(from, from + PER_CHANGE) });
  // The server's own indexing must be over, or it would slow both projects alike and hide a gap.
  await project.log({ path: pathOf(0) });
  while ((await project.grep({ pattern: "note-0]]", fixed: true })).matches.length === 0);
  await project.find({ question: "Topic0x" });
  return {
    home: `/p/${project.name}`,
    anyIndex: () => anyBelow(count),
    anyFolder: () => `notes/${anyBelow(Math.floor((count - wide) / PER_FOLDER))}`,
    anyNote: () => pathOf(wide + anyBelow(count - wide)),
    anyWideNote: () => pathOf(anyBelow(wide)),
  };
}
type Made = Awaited<ReturnType<typeof makeProject>>;

const FEED = { ".change": "" };
const goTo = (url: string) => `history.pushState(null, "", ${JSON.stringify(url)})`;
const typeIn = (text: string) => `document.execCommand("insertText", false, ${JSON.stringify(text)})`;
const contentOf = (path: string): Goal => ({
  ".crumbs h1": splitPath(path)[1],
  [path.endsWith(".md") ? ".markdown" : ".folder a"]: "",
});

/** Links and backlinks follow a note. Their work must not fall on the other project's sample. */
async function settled(path: string, ms: number): Promise<number> {
  if (path.endsWith(".md")) await page.locator(".backlinks").waitFor();
  return ms;
}

const fromLink = async ({ home }: Made, path: string) =>
  settled(path, await clock.load(`${home}/files/${path}`, contentOf(path)));

/** From the folder above, as by a click. */
async function inApp({ home }: Made, path: string): Promise<number> {
  const [folder] = splitPath(path);
  await clock.load(`${home}/files/${folder}`, contentOf(folder));
  return settled(path, await clock.act(goTo(`${home}/files/${path}`), contentOf(path)));
}

async function openEditor(made: Made, path: string): Promise<number> {
  await fromLink(made, path);
  return clock.act(goTo(`${made.home}/files/${path}?view=edit`), { ".cm-content": "Topic" });
}

async function save(made: Made): Promise<number> {
  await clock.load(`${made.home}/files/${made.anyNote()}?view=edit`, { ".cm-content": "Topic" });
  const status = ".pane-header [role=status]";
  await clock.act(typeIn("Edited. "), { [status]: "Not saved" });
  return clock.act('dispatchEvent(new KeyboardEvent("keydown", { key: "s", ctrlKey: true }))', {
    [status]: "Saved",
  });
}

async function search({ home, anyIndex }: Made, mode: string): Promise<number> {
  const word = `Topic${anyIndex()}x`;
  await clock.load(`${home}/search?mode=${mode}`, { ".search-form": "" });
  return clock.act(goTo(`${home}/search?mode=${mode}&q=${word}`), { ".hit": word });
}

async function jump({ home, anyIndex }: Made): Promise<number> {
  const name = `note-${anyIndex()}.md`;
  await clock.load(`${home}/search`, { ".search-form": "" });
  await page.keyboard.press("Control+k");
  return clock.act(typeIn(name), { "[role=option]:has(.lucide-file-text)": name });
}

const ROWS: Record<string, (made: Made) => Promise<number>> = {
  "Open a project": ({ home }) => clock.load(home, FEED),
  "Open a folder from a link": (made) => fromLink(made, made.anyFolder()),
  "Open the widest folder from a link": (made) => fromLink(made, "wide"),
  "Open a note from a link": (made) => fromLink(made, made.anyNote()),
  "Open a note in the widest folder from a link": (made) => fromLink(made, made.anyWideNote()),
  "Open a folder in the app": (made) => inApp(made, made.anyFolder()),
  "Open a note in the app": (made) => inApp(made, made.anyNote()),
  "Open the editor": (made) => openEditor(made, made.anyNote()),
  "Go to a file by name": jump,
  "Search, best matches": (made) => search(made, "find"),
  "Search, exact text": (made) => search(made, "grep"),
  "Save an edit": save,
};

const projects = [await makeProject(SMALL), await makeProject(files)];
flushDisk();
printMachine();
const printRow = startTable(`Until the content is in the page; milliseconds, median (p99) of ${samples}.`, [
  "Work",
  `${SMALL} files`,
  `${figure(files)} files`,
  "Ratio",
]);
for (const [name, take] of Object.entries(ROWS)) {
  const samplers = projects.map((made) => () => take(made));
  const [small, large] = await interleave(samplers, samples);
  printRow([name, medianAndP99(small), medianAndP99(large), ratio(median(large), median(small))]);
}
await browser.close();
await server.stop();
