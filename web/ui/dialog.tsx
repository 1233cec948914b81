import { X } from "lucide-react";
import {
  type ComponentProps,
  type ReactNode,
  type SyntheticEvent,
  useId,
  useLayoutEffect,
  useRef,
} from "react";
import { Button } from "./button.tsx";

/** The props that show a `<dialog>` for as long as it is mounted, with the focus in its first field. */
export function useModal(onClose: () => void) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, select, textarea")?.focus();
    return () => dialog?.close();
  }, []);
  const close = ({ target }: SyntheticEvent) => target === ref.current && onClose();
  // `close` comes a moment after `cancel`, when a quick key may have asked for the dialog again.
  return { ref, onCancel: close, onClose: close };
}

interface Props {
  title: string;
  onClose(): void;
  wide?: boolean;
  /** Buttons, which stay in view while the content scrolls. */
  footer?: ReactNode;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, wide, footer, children }: Props) {
  const titleId = useId();
  return (
    <dialog {...useModal(onClose)} className={wide ? "dialog wide" : "dialog"} aria-labelledby={titleId}>
      <header className="row">
        <h2 id={titleId} className="grow">
          {title}
        </h2>
        <Button variant="ghost" icon={X} aria-label="Close" onClick={onClose} />
      </header>
      <div className="dialog-body stack">{children}</div>
      {footer && <footer className="row">{footer}</footer>}
    </dialog>
  );
}

/** A footer of Cancel, and the button that goes ahead. */
export function ConfirmFooter({ onCancel, ...rest }: ComponentProps<typeof Button> & { onCancel(): void }) {
  return (
    <>
      <Button onClick={onCancel}>Cancel</Button>
      <Button variant="primary" {...rest} />
    </>
  );
}
