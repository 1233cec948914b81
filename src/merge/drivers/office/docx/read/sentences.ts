import { Span } from "../../../../text/span.ts";
import { PARAGRAPH } from "../../../sentences.ts";
import { OBJECT, type Run } from "../model.ts";
import { LINE_BREAK, type Tokens } from "../tokens.ts";

export interface Sentence {
  /** The space before it, which is there only as long as another sentence is. */
  leadingSpace?: Run;
  runs: Run[];
  /** It follows another without a space, as in Chinese. */
  isJoined?: boolean;
}

/** What shows on a space. */
const SEEN_ON_SPACE = ["rPr/u", "rPr/strike", "rPr/highlight", "rPr/shd"];

/** Divides a paragraph into sentences and the spaces at its end. A field or a content control is never divided. */
export function sentencesOf(all: Run[]): { sentences: Sentence[]; trailingSpace: Run[] } {
  const { runs, trailingSpace } = withoutTrailingSpace(all);
  const text = runs.map((run) => run.text).join("");
  const ends = endsIn(text);
  const sentences: Sentence[] = runs.length > 0 ? [{ runs: [] }] : [];
  let [offset, next, openFields] = [0, 0, 0];
  let previous: Run | undefined;
  for (const run of runs) {
    const start = offset;
    const stop = start + run.text.length;
    do {
      // What closes a range, and a note's number, belong to the sentence before.
      const staysBehind = run.text === "" && (run.object?.edge !== "start" || text[offset] === " ");
      const isCut = ends[next] === offset && !staysBehind;
      const mayCut = isCut && openFields === 0 && !sharesControl(previous, run);
      if (isCut) next++;
      const hasSpace = mayCut && run.text[offset - start] === " ";
      if (mayCut)
        sentences.push({
          runs: [],
          isJoined: !hasSpace,
          leadingSpace: hasSpace ? { ...run, text: " " } : undefined,
        });
      if (hasSpace) offset++;
      const end = Math.min(stop, ends[next] ?? stop);
      if (run.object || end - offset === run.text.length) sentences.at(-1)?.runs.push(run);
      else if (end > offset) sentences.at(-1)?.runs.push({ ...run, text: text.slice(offset, end) });
      offset = end;
      previous = run;
    } while (offset < stop);
    if (run.text && run.object?.edge)
      openFields = Math.max(0, openFields + (run.object.edge === "start" ? 1 : -1));
  }
  return { sentences, trailingSpace };
}

/** Where each sentence but the last ends. A line break begins the next one. */
function endsIn(text: string): number[] {
  const ends: number[] = [];
  let start = 0;
  for (const line of text.split(LINE_BREAK)) {
    const prose = line.replaceAll(OBJECT, "X");
    for (const { end } of (new Span(PARAGRAPH, prose, 0, prose.length).children ?? []).slice(0, -1) as Span[])
      ends.push(start + end);
    start += line.length + 1;
    if (start > 1 && start <= text.length) ends.push(start - 1);
  }
  return ends;
}

function sharesControl(previous: Run | undefined, run: Run): boolean {
  return run.wrappers.some(
    (wrapper) => wrapper.element.name === "w:sdt" && previous?.wrappers.includes(wrapper),
  );
}

function withoutTrailingSpace(all: Run[]): { runs: Run[]; trailingSpace: Run[] } {
  const [runs, trailingSpace] = [[...all], [] as Run[]];
  for (let last = runs.at(-1); last?.text.endsWith(" ") && last.wrappers.length === 0; last = runs.at(-1)) {
    let end = last.text.length;
    while (last.text[end - 1] === " ") end--;
    trailingSpace.unshift({ ...last, text: last.text.slice(end) });
    runs.splice(-1, 1, ...(end > 0 ? [{ ...last, text: last.text.slice(0, end) }] : []));
  }
  return { runs, trailingSpace };
}

/** The content of a paragraph of these sentences, which may come from several. */
export function joinSentences(sentences: Sentence[]): Run[] {
  const runs: Run[] = [];
  let before: Run | undefined;
  for (const { leadingSpace, isJoined, runs: own } of sentences) {
    const first = own.find(({ text }) => text);
    if (before && leadingSpace) runs.push(leadingSpace);
    else if (before && first && !isJoined && !/[。！？｡]$/.test(before.text))
      runs.push({ text: " ", format: (first.object ? before : first).format, wrappers: [] });
    for (const run of own) runs.push(run);
    before = own.findLast(({ text }) => text) ?? before;
  }
  return runs;
}

/** What shows of the space before a sentence, unless it is like the sentence's own start. */
export function leadingSpaceMeaning({ leadingSpace, runs }: Sentence): string {
  const seen = (run: Run | undefined) =>
    [...SEEN_ON_SPACE.map((key) => run?.format.get(key) ?? ""), wrapping(run)].join("");
  return leadingSpace && seen(leadingSpace) !== seen(runs.find(({ text }) => text)) ? seen(leadingSpace) : "";
}

export function wrapping(run: Run | undefined): string {
  return run?.wrappers.map(({ meaning }) => meaning).join("") ?? "";
}

/** A sentence's words, with tokens for its objects, around its links and tracked changes, and last for its formatting. */
export function sentenceText(sentence: Sentence, tokens: Tokens, level: "meaning" | "detail"): string {
  let [text, open] = ["", ""];
  const close = () => (open ? tokens.markup("end of wrapper", "]") : "");
  for (const run of sentence.runs) {
    const { object, wrappers } = run;
    if (run.text && wrapping(run) !== open) {
      text += close();
      open = wrapping(run);
      if (open)
        text += tokens.markup(`wrapper ${open}`, `[${wrappers.map(({ shown }) => shown).join(", ")}: `);
    }
    if (!object) text += run.text;
    else if (object.meaning)
      text += tokens.object(object.meaning + (level === "detail" ? (object.detail ?? "") : ""), object.shown);
  }
  const formatted = stretches(sentence.runs, ({ format, object }) => (object ? "" : format[level]));
  const meaning = formatted.map((one) => JSON.stringify([one.start, one.text, one.key])).join("");
  const describe = () => formatted.map((one) => `${one.run.format.describe()}: ${one.text}`).join("; ");
  return text + close() + tokens.formatting(meaning + leadingSpaceMeaning(sentence), describe);
}

interface Stretch {
  start: number;
  text: string;
  key: string;
  run: Run;
}

/** The longest stretches of text that have one key, where that is not empty. */
function stretches(runs: Run[], keyOf: (run: Run) => string): Stretch[] {
  const found: Stretch[] = [];
  let offset = 0;
  for (const run of runs) {
    const [key, last] = [run.text && keyOf(run), found.at(-1)];
    if (key && last?.key === key && last.start + last.text.length === offset) last.text += run.text;
    else if (key) found.push({ start: offset, text: run.text, key, run });
    offset += run.text.length;
  }
  return found;
}
