// biome-ignore-all lint/suspicious/noArrayIndexKey: results are replaced whole, never reordered
import { FileText, SearchX } from "lucide-react";
import { Link } from "wouter";
import type { Coverage } from "../../src/api/search.ts";
import { literalPattern } from "../../src/model/patterns.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { Empty, ErrorNote, plural, ShowMore, useLimit } from "../ui/index.ts";
import { fileUrl } from "../urls.ts";
import { asRead, type Hit, hitsOf, withLines } from "./hits.ts";

const MAX_LINES = 10_000;
const LEAD_LENGTH = 80;

export function FindResults({ question }: { question: string }) {
  const { project } = useProject();
  const { data, error, isPending } = useProjectQuery(
    ["search", "find", question],
    async () => {
      const reply = await project.find({ question });
      return { ...reply, hits: (await withLines(project, hitsOf(reply))).map(asRead) };
    },
    { placeholderData: undefined },
  );
  if (isPending) return <Searching />;
  if (!data) return <ErrorNote error={error} />;
  return (
    <>
      <Unsearched {...data} />
      <Hits hits={data.hits} marked={wordsOf(question)} />
    </>
  );
}

export function GrepResults({
  pattern,
  fixed,
  ignoreCase,
}: {
  pattern: string;
  fixed: boolean;
  ignoreCase: boolean;
}) {
  const { project } = useProject();
  const { limit, more } = useLimit(100, { factor: 10, most: MAX_LINES });
  const { data, error, isPending } = useProjectQuery(
    ["search", "grep", pattern, fixed, ignoreCase, limit],
    () => project.grep({ pattern, fixed, ignoreCase, limit }),
  );
  if (isPending) return <Searching />;
  if (!data) return <ErrorNote error={error} />;
  // A pattern from an address is never run here: the browser's engine can take forever where ripgrep's cannot.
  const marked = fixed ? new RegExp(`(${literalPattern(pattern)})`, ignoreCase ? "i" : "") : undefined;
  return (
    <>
      <p className="muted" role="status">
        {data.truncated && "The first "}
        {plural(data.matches.length, "line")}
      </p>
      <Unsearched {...data} />
      <Hits hits={data.matches} marked={marked} />
      <ShowMore more={data.truncated && more}>Show more</ShowMore>
    </>
  );
}

function Searching() {
  return (
    <p className="muted" role="status">
      Searching…
    </p>
  );
}

/** Matches the start of a word for each word of a question that is long enough to mean something. */
export function wordsOf(question: string): RegExp | undefined {
  const words = question
    .match(/[\p{L}\p{N}]{4,}/gu)
    ?.filter((word) => !/^(what|when|which|were|with|that|does|from|have)$/i.test(word));
  return words?.length ? new RegExp(`(?<![\\p{L}\\p{N}])((?:${words.join("|")})\\p{L}*)`, "iu") : undefined;
}

export function Hits({ hits, marked }: { hits: Hit[]; marked?: RegExp }) {
  const { name } = useProject();
  if (hits.length === 0)
    return (
      <Empty icon={SearchX} title="Nothing matches">
        Try other words, or fewer.
      </Empty>
    );
  return (
    <div className="section">
      {[...Map.groupBy(hits, ({ path }) => path)].map(([path, hits]) => (
        <article key={path} className="card hits">
          <h2 className="row">
            <FileText className="muted" />
            <Link href={fileUrl(name, path)} className="quiet-link truncate">
              {path}
            </Link>
          </h2>
          {hits.map((hit, index) => hit.text && <HitLink key={index} hit={hit} marked={marked} />)}
        </article>
      ))}
    </div>
  );
}

export function placeOf({ page, line }: Hit): string {
  return page ? `Page ${page}` : line ? `Line ${line}` : "";
}

function HitLink({ hit, marked }: { hit: Hit; marked?: RegExp }) {
  const { name } = useProject();
  const text = hit.text.replace(/\s+/g, " ");
  const start = marked ? text.lastIndexOf(" ", text.search(marked) - LEAD_LENGTH) : 0;
  const shown = start > 0 ? `…${text.slice(start + 1)}` : text;
  return (
    <Link href={fileUrl(name, hit.path, hit)} className="hit">
      <span className="muted small">{placeOf(hit)}</span>
      <span className="passage">
        {marked
          ? shown.split(marked).map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))
          : shown}
      </span>
    </Link>
  );
}

export function Unsearched({ unsearched, unsearchedCount }: Coverage) {
  if (unsearchedCount === 0) return null;
  return (
    <details className="muted small unsearched">
      <summary>{plural(unsearchedCount, "file")} could not be searched in full</summary>
      <ul>
        {unsearched.map(({ path, reason }) => (
          <li key={path}>
            {path}: {reason}
          </li>
        ))}
      </ul>
    </details>
  );
}
