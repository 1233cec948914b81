import "./history.css";
import { Link } from "wouter";
import type { Blame } from "../../../src/client/browser.ts";
import { subjectOf } from "../../../src/model/describe.ts";
import { useProject } from "../../project-context.tsx";
import { Avatar, ErrorNote, RelativeTime, ShowMore } from "../../ui/index.ts";
import { changeUrl } from "../../urls.ts";
import { usePages } from "../../use-pages.ts";
import { Scroller } from "../scroller.tsx";
import { Waiting } from "../waiting.tsx";

const MAX_LINE_CHARACTERS = 5000;

/** Each stretch of lines beside the change that last wrote it. */
export function BlameView({ path, seq }: { path: string; seq: number }) {
  const { project } = useProject();
  const { pages, more, error } = usePages<Blame>(
    ["blame", path],
    (after) => project.blame(path, { at: seq, after }),
    { seq },
  );
  if (!pages) return <Waiting error={error} />;
  return (
    <Scroller label="Who wrote what">
      {pages.map((page) => (
        <Stretches key={page.lines[0]?.line ?? 0} page={page} />
      ))}
      <ErrorNote error={error} />
      <ShowMore more={more}>Show more lines</ShowMore>
    </Scroller>
  );
}

function Stretches({ page }: { page: Blame }) {
  const stretches: Blame["lines"][] = [];
  for (const line of page.lines) {
    if (stretches.at(-1)?.[0]?.seq === line.seq) stretches.at(-1)?.push(line);
    else stretches.push([line]);
  }
  const changes = new Map(page.changes.map((change) => [change.seq, change]));
  return (
    <>
      {stretches.map((lines) => (
        <div key={lines[0]?.line} className="stretch">
          <Author change={changes.get(lines[0]?.seq ?? -1)} />
          <div>
            {lines.map(({ line, text }) => (
              <pre key={line} data-line={line}>
                {text.slice(0, MAX_LINE_CHARACTERS)}
                {text.length > MAX_LINE_CHARACTERS && "…"}
              </pre>
            ))}
          </div>
        </div>
      ))}
    </>
  );
}

function Author({ change }: { change?: Blame["changes"][number] }) {
  const { name } = useProject();
  if (!change) return <span className="row muted">Too long ago to tell</span>;
  return (
    <Link className="row" href={changeUrl(name, change.seq)} title={change.message}>
      <Avatar actor={change.actor} size={20} />
      <span className="truncate grow">
        <strong>{change.actor.name}</strong> <span className="muted">{subjectOf(change.message)}</span>
      </span>
      <RelativeTime time={change.time} />
    </Link>
  );
}
