import { Check } from "lucide-react";
import { useEffect, useRef } from "react";
import { Link } from "wouter";
import type { Comment, CommentReply } from "../../src/model/schemas/comments.ts";
import { useProject } from "../project-context.tsx";
import { useSession } from "../session.tsx";
import { Avatar, Button, ConfirmButton, ErrorNote, RelativeTime, useAction } from "../ui/index.ts";
import { fileUrl } from "../urls.ts";
import { useCommenting } from "./comments-context.ts";
import { placeName, Quote } from "./place.tsx";
import { TextBox } from "./text-box.tsx";

export function Thread({ thread }: { thread: Comment }) {
  const { project, name, role, mayWrite, reload } = useProject();
  const { person } = useSession();
  const { active, open } = useCommenting();
  const { id, path, at, place, quote, now, author, replies, resolved } = thread;
  const isActive = active?.id === id;
  const card = useRef<HTMLElement>(null);
  useEffect(() => void (isActive && card.current?.scrollIntoView({ block: "nearest" })), [isActive]);
  const done = (request: Promise<unknown>) => request.then(() => reload("comment"));
  const toggle = useAction(() =>
    done(resolved ? project.comments.reopen(id) : project.comments.resolve(id, {})),
  );
  const isOwn = (message: CommentReply) =>
    message.author.kind === "person" && message.author.name === person?.name;
  return (
    <article
      ref={card}
      className={isActive ? "card thread active" : "card thread"}
      aria-label={`Comment by ${author.name}`}
    >
      <header className="row">
        <span className="grow truncate">
          {place === "gone" ? (
            <span className="badge bad">Its place is gone</span>
          ) : (
            <Button variant="ghost" className="place" onClick={() => open(thread)}>
              {placeName(thread)}
            </Button>
          )}
        </span>
        {(resolved || mayWrite || isOwn(thread)) && (
          <Button
            variant="ghost"
            icon={resolved ? undefined : Check}
            onClick={() => toggle.busy || toggle.run()}
          >
            {resolved ? "Reopen" : "Resolve"}
          </Button>
        )}
      </header>
      {quote && <Quote text={quote} />}
      {place === "edited" && now !== undefined && (
        <p className="muted small clamped">
          Now reads <q>{now}</q>
        </p>
      )}
      {place === "gone" && (
        <Link className="small" href={fileUrl(name, path, { at })}>
          See the file as it was
        </Link>
      )}
      {[thread, ...replies].map((message) => (
        <Message key={message === thread ? "first" : message.id} {...message} />
      ))}
      {resolved && (
        <div className="row">
          <p className="muted small grow">
            Resolved by {resolved.by.name}, <RelativeTime time={resolved.time} />
          </p>
          {(role === "owner" || [thread, ...replies].every(isOwn)) && (
            <ConfirmButton
              verb="Delete"
              subject="this comment"
              onConfirm={() => done(project.comments.remove(id))}
            >
              <p>It is erased for good, with its replies.</p>
            </ConfirmButton>
          )}
        </div>
      )}
      <ErrorNote error={toggle.error} />
      <TextBox
        label="Reply"
        submit="Send reply"
        onSubmit={(text) => done(project.comments.reply(id, { text }))}
      />
    </article>
  );
}

function Message({ author, time, text }: CommentReply) {
  return (
    <div className="message">
      <div className="row small">
        <Avatar actor={author} size={20} />
        <strong className="truncate">{author.name}</strong>
        <span className="muted">
          <RelativeTime time={time} />
        </span>
      </div>
      <p dir="auto">{text}</p>
    </div>
  );
}
