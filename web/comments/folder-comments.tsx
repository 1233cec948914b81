import { MessageSquare } from "lucide-react";
import { Link } from "wouter";
import { Waiting } from "../files/waiting.tsx";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { Avatar, ErrorNote, RelativeTime, ShowMore } from "../ui/index.ts";
import { fileUrl } from "../urls.ts";
import { usePages } from "../use-pages.ts";
import { placeName } from "./place.tsx";

export function useOpenCommentCount(path: string, enabled: boolean): number {
  const { project } = useProject();
  const count = async () => (await project.comments.list({ path: path || undefined, limit: 1 })).total;
  return useProjectQuery(["comment", "count", path], count, { enabled }).data ?? 0;
}

/** The open comments on the files in a folder, oldest first. */
export function FolderComments({ path }: { path: string }) {
  const { project, name } = useProject();
  const { pages, more, error } = usePages(["comment", "folder", path], (after?: number) =>
    project.comments.list({ path: path || undefined, after }),
  );
  if (!pages) return <Waiting error={error} />;
  const threads = pages.flatMap(({ comments }) => comments);
  if (threads.length === 0)
    return (
      <div className="blank">
        <MessageSquare />
        <h2>No open comments</h2>
      </div>
    );
  return (
    <>
      <div className="rows">
        {threads.map((thread) => (
          <Link key={thread.id} href={fileUrl(name, thread.path, { comment: thread.id })}>
            <Avatar actor={thread.author} size={28} />
            <span className="grow">
              <strong className="clamped">{thread.text}</strong>
              <span className="muted small clamped">
                {thread.author.name} · <RelativeTime time={thread.time} /> · {thread.path} ·{" "}
                {thread.place === "gone" ? "Its place is gone" : placeName(thread)}
              </span>
            </span>
          </Link>
        ))}
      </div>
      <ErrorNote error={error} />
      <ShowMore more={more}>Show newer</ShowMore>
    </>
  );
}
