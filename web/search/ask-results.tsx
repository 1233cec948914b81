// biome-ignore-all lint/suspicious/noArrayIndexKey: a citation's place is its number
import { Link } from "wouter";
import type { ProjectClient } from "../../src/client/browser.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { ErrorNote, plural, Section } from "../ui/index.ts";
import { fileUrl } from "../urls.ts";
import { asRead, type Hit, hitsOf, withLines } from "./hits.ts";
import { Hits, placeOf, Unsearched, wordsOf } from "./results.tsx";

const ANSWER_KEPT_MS = 10 * 60_000;

async function ask(project: ProjectClient, question: string) {
  const reply = await project.ask({ question });
  const quotes = reply.citations.map(({ quote, ...place }) => ({ ...place, text: quote }));
  const [sources, hits] = await Promise.all([withLines(project, quotes), withLines(project, hitsOf(reply))]);
  return { ...reply, sources, hits: hits.map(asRead) };
}

export function AskResults({ question }: { question: string }) {
  const { project } = useProject();
  const { data, error, isPending } = useProjectQuery(
    ["search", "ask", question],
    () => ask(project, question),
    {
      // Only asking again pays for another answer. Coming back from a source does not.
      staleTime: ANSWER_KEPT_MS,
      refetchOnReconnect: false,
      gcTime: ANSWER_KEPT_MS,
      refetchInterval: false,
      placeholderData: undefined,
    },
  );
  if (isPending)
    return (
      <p className="muted" role="status">
        Reading the project…
      </p>
    );
  if (!data) return <ErrorNote error={error} />;
  const { answer, sources, rejected, stoppedBy, hits } = data;
  return (
    <>
      {answer === null ? (
        <p className="notice">
          {stoppedBy
            ? "The model reached its limit before it had an answer."
            : "This server has no language model to answer with; its admin can add one."}{" "}
          {hits.length > 0 && "These passages fit best."}
        </p>
      ) : (
        <Answer text={answer} sources={sources} />
      )}
      {rejected.length > 0 && (
        <p className="notice">
          {plural(rejected.length, "quote")} could not be found in the files. Do not rely on what is marked as
          unverified.
        </p>
      )}
      {answer === null ? (
        <Hits hits={hits} marked={wordsOf(question)} />
      ) : (
        sources.length > 0 && <Sources sources={sources} />
      )}
      <Unsearched {...data} />
    </>
  );
}

function Answer({ text, sources }: { text: string; sources: Hit[] }) {
  const { name } = useProject();
  return (
    <p className="answer">
      {text.split(/(\[\d+\])/).map((part, index) => {
        const source = index % 2 ? sources[Number(part.slice(1, -1)) - 1] : undefined;
        return source ? (
          <Link key={index} href={fileUrl(name, source.path, source)} title={source.text}>
            {part}
          </Link>
        ) : (
          part
        );
      })}
    </p>
  );
}

function Sources({ sources }: { sources: Hit[] }) {
  const { name } = useProject();
  return (
    <Section title="Sources">
      <div className="card rows">
        {sources.map((source, index) => (
          <Link key={index} href={fileUrl(name, source.path, source)}>
            <span className="badge new">{index + 1}</span>
            <span className="grow">
              <q className="passage">{source.text}</q>
              <span className="muted small passage">
                {[source.path, placeOf(source)].filter(Boolean).join(" · ")}
              </span>
            </span>
          </Link>
        ))}
      </div>
    </Section>
  );
}
