import type { Budget } from "../../../../budget.ts";
import { mergeTree } from "../../../../engine/merge-tree.ts";
import type { Report } from "../../../../engine/node.ts";
import { allSides, mapSides, otherWriter, type Sides, WRITERS, type Writer } from "../../../../sides.ts";
import { Format, mergeFormats } from "../format.ts";
import type { Block, InlineObject, Run } from "../model.ts";
import { noteReference } from "../read/note-reference.ts";
import { leadingSpaceMeaning, type Sentence, wrapping } from "../read/sentences.ts";
import type { DocumentNode } from "./document-node.ts";
import { toBlocks } from "./to-blocks.ts";

const STEPS_PER_CHARACTER = 100;
const IN_WORD = /[\p{L}\p{N}\p{M}]/u;

/** A sentence taken apart. */
interface Parts {
  /** One for each character or object. */
  characters: Run[];
  /** What each of them says, whatever its format. */
  wording: string[];
  /** What takes no room, by its key, with the number of characters before it. */
  anchors: Map<string, Anchor>;
}

interface Anchor {
  at: number;
  run: Run;
}

/** Where one writer's wording differs from the base's, in whole words. */
interface Rewording {
  start: number;
  oldEnd: number;
  newEnd: number;
}

interface Context {
  agree: boolean;
  budget: Budget;
  /** For the text of a note. */
  blockNode(story: Block): DocumentNode;
}

class CannotBlend extends Error {}

/**
 * Merges two edits of a sentence of which only one changes its words. The other may format it, or add, edit or delete
 * its comments, notes and bookmarks, as long as what these rest on is still there.
 */
export function blendSentences(nodes: Sides<DocumentNode>, context: Context): Sentence | undefined {
  const { agree, budget } = context;
  if (agree && nodes.theirs.value === nodes.mine.value) return undefined;
  budget.spend(STEPS_PER_CHARACTER * allSides(nodes).reduce((sum, { source }) => sum + source.length, 0));
  const sentences = mapSides(nodes, ({ sentence }) => sentence as Sentence);
  const parts = partsOfAll(sentences);
  const wordings = mapSides(parts, ({ wording }) => wording.join("\0"));
  const [editor = "theirs", second] = WRITERS.filter((side) => wordings[side] !== wordings.base);
  if (second) return undefined;
  const blend = new Blend(nodes, parts, editor, context);
  try {
    const other = otherWriter(editor);
    const leadingSpace =
      leadingSpaceMeaning(sentences[other]) !== leadingSpaceMeaning(sentences.base) ||
      sentences[other].leadingSpace?.format.meaning !== sentences.base.leadingSpace?.format.meaning
        ? other
        : editor;
    return {
      ...sentences[editor],
      leadingSpace: sentences[leadingSpace].leadingSpace ?? sentences[editor].leadingSpace,
      runs: blend.runs(),
    };
  } catch (error) {
    if (error instanceof CannotBlend) return undefined;
    throw error;
  }
}

class Blend {
  private readonly nodes: Sides<DocumentNode>;
  private readonly parts: Sides<Parts>;
  /** The side whose words stand. */
  private readonly editor: Writer;
  private readonly other: Writer;
  private readonly rewording: Rewording;
  private readonly context: Context;

  constructor(nodes: Sides<DocumentNode>, parts: Sides<Parts>, editor: Writer, context: Context) {
    this.nodes = nodes;
    this.parts = parts;
    this.editor = editor;
    this.other = otherWriter(editor);
    this.rewording = rewordingOf(parts.base, parts[editor]);
    this.context = context;
  }

  runs(): Run[] {
    const anchors = this.anchors()
      .sort((a, b) => a.at - b.at)
      .reverse();
    const runs: Run[] = [];
    const model = this.modelForNewWords();
    const { start, oldEnd, newEnd } = this.rewording;
    for (let at = 0; at <= this.parts[this.editor].characters.length; at++) {
      while (anchors.at(-1)?.at === at) runs.push((anchors.pop() as Anchor).run);
      const own = this.parts[this.editor].characters[at];
      const old = at < start ? at : at >= newEnd ? at - newEnd + oldEnd : model;
      if (own) runs.push(old === undefined ? own : this.character(own, old, at < start || at >= newEnd));
    }
    return runs;
  }

  /** The base character whose change of format the new words take on, if the other writer changed all the old ones alike. */
  private modelForNewWords(): number | undefined {
    const [base, other] = [this.parts.base, this.parts[this.other]];
    const { start, oldEnd, newEnd } = this.rewording;
    const [from, to] = start < oldEnd ? [start, oldEnd] : [Math.max(start - 1, 0), start + 1];
    const changes = base.characters
      .slice(from, to)
      .map(({ format }, at) => difference(format, (other.characters[from + at] as Run).format));
    const isAlike = new Set(changes).size === 1;
    if (
      start < oldEnd &&
      changes.some(Boolean) &&
      (!isAlike || (newEnd === start && oldEnd - start === base.characters.length))
    )
      throw new CannotBlend();
    return isAlike && changes[0] ? from : undefined;
  }

  private character(own: Run, old: number, isKept: boolean): Run {
    const [base, other] = [
      this.parts.base.characters[old] as Run,
      this.parts[this.other].characters[old] as Run,
    ];
    const report: Report = {
      agree: true,
      edit() {},
      clash() {
        throw new CannotBlend();
      },
    };
    const formats = { base: base.format, theirs: own.format, mine: own.format, [this.other]: other.format };
    const format = mergeFormats(
      formats,
      mapSides(this.nodes, ({ origin }) => origin),
      report,
    );
    const takesObject =
      isKept && other.object?.detail !== base.object?.detail && !this.nodes[this.other].origin.isConverted;
    return { ...own, format, object: takesObject ? other.object : own.object };
  }

  private anchors(): Anchor[] {
    const { editor, other, parts } = this;
    const { start, oldEnd, newEnd } = this.rewording;
    const keys = new Set([
      ...parts[editor].anchors.keys(),
      ...parts[other].anchors.keys(),
      ...parts.base.anchors.keys(),
    ]);
    return [...keys].flatMap((key) => {
      const [base, own, others] = [parts.base, parts[editor], parts[other]].map(({ anchors }) =>
        anchors.get(key),
      );
      const says = (anchor?: Anchor) => anchor?.run.object?.meaning;
      if (says(own ?? others ?? base) === "" || (says(others) === says(base) && others?.at === base?.at))
        return own ?? [];
      if (!base && own && says(own) === says(others)) return own;
      if (!others && (says(own) === says(base) || (!own && this.context.agree))) return [];
      if (!others || Boolean(base) !== Boolean(own)) throw new CannotBlend();
      const run =
        !own || says(own) === says(base)
          ? others.run
          : says(others) === says(base)
            ? own.run
            : this.mergeNotes(key);
      if (own && others.at === base?.at) return { at: own.at, run };
      // The words that a new comment or note is about must still be there.
      const isStart = others.run.object?.edge === "start";
      const from =
        isStart || !others.run.object?.edge
          ? undefined
          : parts[other].anchors.get(key.replace(/^end/, "start"))?.at;
      const isOnOldWords = start < oldEnd && from !== undefined && from >= start && others.at <= oldEnd;
      if (
        (others.at > start && others.at < oldEnd) ||
        isOnOldWords ||
        (newEnd === start && others.at === oldEnd && !isStart && start < oldEnd)
      )
        throw new CannotBlend();
      const isBefore =
        others.at < start || (others.at === start && (start < oldEnd || !isStart || start === 0));
      return { at: isBefore ? others.at : others.at - oldEnd + newEnd, run };
    });
  }

  private mergeNotes(key: string): Run {
    const runs = mapSides(this.parts, ({ anchors }) => (anchors.get(key) as Anchor).run);
    const objects = mapSides(runs, ({ object }) => object as InlineObject);
    if (objects.theirs.meaning === objects.mine.meaning && this.context.agree) return runs.theirs;
    if (!allSides(objects).every(({ story }) => story && story.element.name !== "w:comment"))
      throw new CannotBlend();
    const { merged, clashCount } = mergeTree(
      mapSides(objects, ({ story }) => this.context.blockNode(story as Block)),
      this.context,
    );
    if (clashCount > 0) throw new CannotBlend();
    const [story] = toBlocks(merged, () => {
      throw new CannotBlend();
    });
    return { ...runs.theirs, object: noteReference(objects.theirs, this.context.blockNode(story as Block)) };
  }
}

/** A note or a floating picture is known by its number, unless a writer added or deleted one. Then it is known by what it says. */
function partsOfAll(sentences: Sides<Sentence>): Sides<Parts> {
  const isNumbered = ({ object }: Run) =>
    object?.anchor !== undefined && !object.edge && !object.anchor.startsWith("comment");
  const hasSameCount =
    new Set(allSides(sentences).map(({ runs }) => runs.filter(isNumbered).length)).size === 1;
  return mapSides(sentences, ({ runs }, side) => {
    const parts: Parts = { characters: [], wording: [], anchors: new Map() };
    const counts = new Map<string, number>();
    for (const run of runs) {
      const { object } = run;
      for (const text of run.text) {
        parts.characters.push({ ...run, text });
        parts.wording.push((object?.meaning ?? text) + wrapping(run));
      }
      if (run.text) continue;
      const name = !object?.meaning
        ? `invisible ${side}`
        : isNumbered(run) && !hasSameCount
          ? object.meaning
          : (object.anchor as string);
      const count = counts.get(name) ?? 0;
      counts.set(name, count + 1);
      parts.anchors.set(`${name} ${count}`, { at: parts.characters.length, run });
    }
    return parts;
  });
}

function rewordingOf(before: Parts, after: Parts): Rewording {
  const [old, fresh] = [before.wording, after.wording];
  let [start, oldEnd, newEnd] = [0, old.length, fresh.length];
  while (start < oldEnd && start < newEnd && old[start] === fresh[start]) start++;
  while (oldEnd > start && newEnd > start && old[oldEnd - 1] === fresh[newEnd - 1])
    [oldEnd, newEnd] = [oldEnd - 1, newEnd - 1];
  if (start === oldEnd && start === newEnd) return { start: Infinity, oldEnd: Infinity, newEnd: Infinity };
  const splitsWord = ({ characters }: Parts, at: number) =>
    IN_WORD.test(characters[at - 1]?.text ?? "") && IN_WORD.test(characters[at]?.text ?? "");
  while (splitsWord(before, start) || splitsWord(after, start)) start--;
  while (splitsWord(before, oldEnd) || splitsWord(after, newEnd)) [oldEnd, newEnd] = [oldEnd + 1, newEnd + 1];
  return { start, oldEnd, newEnd };
}

/** Empty if two formats say the same. */
function difference(before: Format, after: Format): string {
  const settings = [...before.settings.values(), ...after.settings.values()].filter(
    ({ key }) => before.get(key) !== after.get(key),
  );
  return new Format(settings.map((setting) => ({ ...setting, meaning: after.get(setting.key) ?? "unset" })))
    .meaning;
}
