import { type ReactNode, useState } from "react";
import { MAX_COMMENT_LENGTH } from "../../src/model/comments.ts";
import { Button, ErrorNote, useAction } from "../ui/index.ts";

interface Props {
  label: string;
  submit: string;
  /** Shows the buttons before anything is typed. */
  isOpen?: boolean;
  onSubmit(text: string): Promise<void>;
  children?: ReactNode;
}

/** Ctrl+Enter sends. The text stays until it has been taken. */
export function TextBox({ label, submit, isOpen, onSubmit, children }: Props) {
  const [text, setText] = useState("");
  const send = useAction(() => onSubmit(text.trim()).then(() => setText("")));
  const isReady = text.trim() !== "" && !send.busy;
  return (
    <>
      <textarea
        aria-label={label}
        placeholder={`${label}…`}
        rows={isOpen ? 3 : 1}
        maxLength={MAX_COMMENT_LENGTH}
        readOnly={send.busy}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) =>
          key === "Enter" && (ctrlKey || metaKey) && isReady && send.run()
        }
      />
      <ErrorNote error={send.error} />
      {(isOpen || text) && (
        <div className="row">
          <Button variant="primary" disabled={!isReady} onClick={send.run}>
            {submit}
          </Button>
          {children}
        </div>
      )}
    </>
  );
}
