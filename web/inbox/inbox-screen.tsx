import { Inbox } from "lucide-react";
import { Link } from "wouter";
import type { InboxItem } from "../../src/api/comments.ts";
import { subjectOf } from "../../src/model/describe.ts";
import { firstFew } from "../../src/model/errors.ts";
import { useSession } from "../session.tsx";
import { Avatar, Empty, ErrorNote, Page, RelativeTime, Section, ShowMore, useLimit } from "../ui/index.ts";
import { fileUrl, proposalUrl } from "../urls.ts";
import { useInbox } from "./use-inbox.ts";

export default function InboxScreen() {
  const { limit, more } = useLimit(100, { factor: 10, most: 1000 });
  const { data: inbox, error } = useInbox(limit);
  const section = (title: string, kind: InboxItem["kind"], count = 0) =>
    count > 0 && (
      <Section title={title} actions={<span className="badge">{count.toLocaleString("en")}</span>}>
        <div className="card rows">
          {inbox?.items.map(
            (item) => item.kind === kind && <Row key={`${item.project} ${item.id}`} {...item} />,
          )}
        </div>
      </Section>
    );
  return (
    <Page title="Inbox" lead="What waits for you, in all your projects.">
      <ErrorNote error={error} />
      {inbox?.incomplete && <p className="notice">Some projects could not be checked just now.</p>}
      {inbox?.count === 0 && <Empty icon={Inbox} title="Nothing waits for you" />}
      {section("Proposals to decide", "proposal", inbox?.proposals)}
      {section("Comments to answer", "comment", inbox?.comments)}
      <ShowMore more={inbox && inbox.items.length < inbox.count && more}>Show more</ShowMore>
    </Page>
  );
}

function Row({ kind, project, id, paths, actor, text, time }: InboxItem) {
  const title = useSession().projects.find(({ name }) => name === project)?.title;
  const href =
    kind === "proposal" ? proposalUrl(project, id) : fileUrl(project, paths[0] ?? "", { comment: id });
  return (
    <Link href={href}>
      <Avatar actor={actor} size={28} />
      <span className="grow">
        <strong className="clamped">{kind === "proposal" ? subjectOf(text) : text}</strong>
        <span className="muted small clamped">
          {actor.name} · <RelativeTime time={time} /> · {title ?? project} · {firstFew(paths)}
        </span>
      </span>
    </Link>
  );
}
