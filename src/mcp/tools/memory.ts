import { z } from "zod";
import { readFrontMatter } from "../../knowledge/pages/front-matter.ts";
import { formatCitation, isStale } from "../../knowledge/pages/marks.ts";
import { pageText } from "../../knowledge/pages/page-text.ts";
import { inPlaceOf } from "../../merge/edit/replace.ts";
import { clipped } from "../../model/describe.ts";
import { CairnError, fallBackTo, firstFew } from "../../model/errors.ts";
import { ProjectName, Seq, Text } from "../../model/schemas/fields.ts";
import { boundedList, CONTENT_CHARS, takeFitting } from "../result-size.ts";
import { editableText, save, WRITE_OPTIONS } from "../save.ts";
import { localEditWarning, type Session, type Target, targetOf } from "../session.ts";
import { Path, tool } from "../tool.ts";

const PAGES_RECALLED = 5;
/** Leaves room for the escapes of JSON. */
const INDEX_CHARS = CONTENT_CHARS - 1000;
const Field = Text.min(1).max(1000);
const project = ProjectName.optional();

export const recall = tool(
  {
    name: "recall",
    description: "Read the team's wiki: its index, an answer or a page.",
    effect: "reads",
    input: {
      question: Text.optional(),
      page: Path.optional(),
      project,
    },
  },
  async (session, { question, page, project }) => {
    const target = await knowledgeTarget(session, project);
    const name = target.project.name;
    if (page) return { project: name, pages: [await recallPage(target, page, CONTENT_CHARS / 2)] };
    if (question) return { project: name, ...(await pagesAnswering(target, question)) };
    const { seq, total, text } = await target.project.wiki.index({ characters: INDEX_CHARS });
    const lines = takeFitting(text.match(/.*\n/g) ?? []);
    const note = lines.length < total ? "Not all pages fit. Ask a `question`, or use `list`." : undefined;
    return { project: name, seq, total, note, text: lines.join("") };
  },
);

export const remember = tool(
  {
    name: "remember",
    description: "Save a .md wiki page: new with title and description, replaced with base, else added to.",
    effect: "replaces",
    input: {
      path: Path.regex(/\.md$/i, "must end in .md"),
      text: Text.min(1).max(256 * 1024),
      title: Field.optional(),
      description: Field.optional(),
      citations: z
        .array(z.strictObject({ project: ProjectName, seq: Seq, path: Path }))
        .max(100)
        .default([]),
      base: Seq.optional(),
      ...WRITE_OPTIONS,
      project,
    },
  },
  async (session, { path, title, description, base, key, ...input }) => {
    const target = await knowledgeTarget(session, input.project);
    const marks = input.citations.map(formatCitation).join(" ");
    const front = readFrontMatter(input.text);
    const bodyStart = front.title || front.description ? front.bodyStart : 0;
    // On a line of their own, since the text may end in a block of code.
    const body = `${input.text.slice(bodyStart).trimEnd()}\n${marks && `${marks}\n`}`;
    const saving = { message: input.message ?? `Remember ${title ?? path}`, key, propose: input.propose };
    if (bodyStart === 0 && (title ?? description ?? base) === undefined)
      return save(target, { path, append: `\n${body}` }, saving);
    const before = base === undefined ? "" : await editableText(target, path, base);
    const text = inPlaceOf(
      before,
      pageText(bodyStart > 0 ? input.text : before, { title, description }, body),
    );
    return save(target, { path, text, base }, saving);
  },
);

async function pagesAnswering(target: Target, question: string): Promise<object> {
  const { results } = await target.project.find({ question, limit: 2 * PAGES_RECALLED });
  const paths = results.map(({ path }) => path).filter((path) => /\.md$/i.test(path));
  const read = (path: string) =>
    recallPage(target, path, CONTENT_CHARS / 3).catch(fallBackTo([], "not-found"));
  const pages = takeFitting((await Promise.all(paths.slice(0, PAGES_RECALLED).map(read))).flat());
  const others = paths.filter((path) => !pages.some((page) => page.path === path));
  return { pages, ...boundedList("otherPages", others) };
}

async function recallPage(target: Target, name: string, characters: number) {
  const { path, title, description, seq, text, backlinks, citations } = await target.project.wiki.page(name);
  const body = text.slice(readFrontMatter(text).bodyStart);
  const shown = takeFitting(body.match(/.{1,100}/gsu) ?? [], characters).join("");
  const stale = citations.filter(isStale);
  return {
    path,
    title: clipped(title, 200),
    description: clipped(description, 400),
    // A cut page gets no `base`, since writing it back would delete the rest.
    ...(shown === body ? { base: seq } : { note: "This is the start. `read` gives all of it." }),
    warning: await localEditWarning(target, path),
    text: shown,
    ...boundedList("stale", stale.map(formatCitation)),
    ...boundedList(
      "backlinks",
      backlinks.map((from) => from.path),
    ),
  };
}

/** The project must be named or implied. A guess among those that the token reaches could show a note to the wrong readers. */
async function knowledgeTarget(session: Session, named?: string): Promise<Target> {
  const loaded = session.loaded?.() ?? [];
  const name = named ?? (loaded.length === 1 ? loaded[0] : session.project);
  const target = name ? targetOf(session, name) : undefined;
  if (target && (await target.project.state()).kind === "knowledge") return target;
  const { projects } = await session.cairn().projects({ limit: 1000 });
  const names = projects.filter(({ kind }) => kind === "knowledge").map((known) => known.name);
  throw new CairnError("invalid", name ? `${name} is not a knowledge project.` : "No project was named.", {
    hint:
      names.length > 0
        ? `Pass one as \`project\`: ${firstFew(names, 10)}.`
        : "This token reaches none. Ask a person to make one, or to give you access.",
  });
}
