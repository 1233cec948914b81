import { useEffect, useRef, useState } from "react";
import { hasCode } from "../../src/model/errors.ts";
import { useProject } from "../project-context.tsx";
import { Button } from "../ui/index.ts";
import { useCommenting } from "./comments-context.ts";
import { placeName, Quote } from "./place.tsx";
import { TextBox } from "./text-box.tsx";
import type { NewComment } from "./use-comments.ts";

/** A new comment. Without a mouse, the words that it is about can be typed. */
export function Composer({ path, anchor, at, onClose }: NewComment & { path: string; onClose(): void }) {
  const { project, reload } = useProject();
  const { open } = useCommenting();
  const card = useRef<HTMLDivElement>(null);
  const [typedQuote, setTypedQuote] = useState("");
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => void (anchor && card.current?.querySelector("textarea")?.focus()), [anchor]);
  function close() {
    onClose();
    opener?.focus();
  }
  async function add(text: string) {
    const { quote, line, page } = anchor;
    const place = quote || !typedQuote.trim() ? anchor : { quote: typedQuote, page };
    const added = await project.comments.add({ path, at, text, ...place }).catch((error) => {
      if (!quote || !hasCode(error, "not-found", "invalid")) throw error;
      // What a page shows may be spelled otherwise in the file's text. The comment then quotes it, near its place.
      return project.comments.add({
        path,
        at,
        text: `“${quote}”\n\n${text}`,
        ...(page ? { page } : { line }),
      });
    });
    await reload("comment");
    open(added);
    close();
  }
  return (
    <div ref={card} className="card thread active">
      <p className="muted small">{placeName({ path, ...anchor })}</p>
      {anchor.quote ? (
        <Quote text={anchor.quote} />
      ) : (
        !anchor.cell && (
          <input
            aria-label="The words that it is about"
            placeholder="About these words (optional)"
            value={typedQuote}
            onChange={({ target }) => setTypedQuote(target.value)}
          />
        )
      )}
      <TextBox label="Your comment" submit="Add comment" isOpen onSubmit={add}>
        <Button variant="ghost" onClick={close}>
          Cancel
        </Button>
      </TextBox>
    </div>
  );
}
