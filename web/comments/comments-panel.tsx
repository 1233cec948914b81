import "./comments.css";
import { MessageSquare, MessageSquarePlus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Comment } from "../../src/model/schemas/comments.ts";
import { Button, Disclosure, ErrorNote, plural, ShowMore, useLimit } from "../ui/index.ts";
import { CommentsContext, useCommenting } from "./comments-context.ts";
import { Composer } from "./composer.tsx";
import { SelectionButton } from "./selection-button.tsx";
import { Thread } from "./thread.tsx";
import type { FileComments } from "./use-comments.ts";

const FIRST_THREADS = 100;

/** A view of a file, with its threads beside it once there are any. */
export function WithComments(props: { path: string; comments: FileComments; children: ReactNode }) {
  const { path, comments, children } = props;
  return (
    <CommentsContext value={comments.commenting}>
      <div className="with-comments">
        <div className="pane-content">{children}</div>
        {comments.picked?.quote && <SelectionButton onClick={comments.start} />}
        {comments.isShown && <Panel path={path} comments={comments} />}
      </div>
    </CommentsContext>
  );
}

function Panel({ path, comments }: { path: string; comments: FileComments }) {
  const { current, earlier, writing, error, setShown, stop } = comments;
  const [showsEarlier, setShowsEarlier] = useState(current.length === 0 && !writing);
  return (
    <aside className="comments" aria-label="Comments">
      <header className="row">
        <h2 className="grow">Comments</h2>
        {!writing && (
          <Button variant="ghost" icon={X} aria-label="Hide comments" onClick={() => setShown(false)} />
        )}
      </header>
      <ErrorNote error={error} />
      {writing && <Composer path={path} {...writing} onClose={stop} />}
      <Threads threads={current} />
      {earlier.length > 0 && (
        <Disclosure className="small" isOpen={showsEarlier} onToggle={() => setShowsEarlier(!showsEarlier)}>
          {earlier.length} resolved
        </Disclosure>
      )}
      {showsEarlier && <Threads threads={earlier} />}
    </aside>
  );
}

function Threads({ threads }: { threads: Comment[] }) {
  const { active } = useCommenting();
  const { limit, more } = useLimit(FIRST_THREADS);
  const shown = threads.filter(({ id }, index) => index < limit || id === active?.id);
  return (
    <>
      {shown.map((thread) => (
        <Thread key={thread.id} thread={thread} />
      ))}
      <ShowMore more={shown.length < threads.length && more}>Show more</ShowMore>
    </>
  );
}

/** For a file's header. */
export function CommentButtons({ comments }: { comments: FileComments }) {
  const { current, earlier, isShown, setShown, start } = comments;
  const open = current.filter(({ resolved }) => !resolved).length;
  return (
    <>
      {current.length + earlier.length > 0 && (
        <Button
          variant="ghost"
          icon={MessageSquare}
          aria-label={plural(open, "open comment")}
          aria-expanded={isShown}
          onClick={() => setShown(!isShown)}
        >
          {open}
        </Button>
      )}
      <Button
        icon={MessageSquarePlus}
        aria-label="Comment"
        title="Comment on the selected words, cell or page"
        // Taking the focus would end the selection.
        onMouseDown={(event) => event.preventDefault()}
        onClick={start}
      >
        <span className="unless-narrow">Comment</span>
      </Button>
    </>
  );
}
