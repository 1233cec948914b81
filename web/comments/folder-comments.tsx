import { MessageSquare } from "lucide-react";
import { Link } from "wouter";
import { More } from "../files/history/more.tsx";
import { Waiting } from "../files/waiting.tsx";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { Avatar, RelativeTime } from "../ui/index.ts";
import { fileUrl } from "../urls.ts";
import { placeName } from "./place.tsx";

export function useOpenCommentCount(path: string, enabled: boolean): number {
  const { project } = useProject();
  const count = async () => (await project.comments.list({ path: path || undefined, limit: 1 })).total;
  return useProjectQuery(["comment", "count", path], count, { enabled }).data ?? 0;
}

/** The open comments on the files in a folder, oldest first. */
export function FolderComments({ path, after }: { path: string; after?: number }) {
  const { project, name } = useProject();
  const { data, error } = useProjectQuery(["comment", "folder", path, after], () =>
    project.comments.list({ path: path || undefined, after }),
  );
  if (!data) return <Waiting error={error} />;
  if (data.total === 0)
    return (
      <div className="blank">
        <MessageSquare />
        <h2>No open comments</h2>
      </div>
    );
  return (
    <>
      <div className="rows">
        {data.comments.map((thread) => (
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
      {data.next !== undefined && (
        <More label="Show newer">
          <FolderComments path={path} after={data.next} />
        </More>
      )}
    </>
  );
}
