import { type ReactNode, useEffect, useState } from "react";

const SHOWN_MS = 6000;
const TOAST_EVENT = "cairn:toast";

/** Says briefly that something is done. */
export function toast(message: ReactNode): void {
  dispatchEvent(new CustomEvent(TOAST_EVENT, { detail: message }));
}

export function Toasts() {
  const [shown, setShown] = useState<{ id: number; message: ReactNode }[]>([]);
  useEffect(() => {
    let count = 0;
    const show = (event: Event) => {
      const added = { id: count++, message: (event as CustomEvent<ReactNode>).detail };
      setShown((all) => [...all.slice(-2), added]);
      setTimeout(() => setShown((all) => all.filter((one) => one !== added)), SHOWN_MS);
    };
    addEventListener(TOAST_EVENT, show);
    return () => removeEventListener(TOAST_EVENT, show);
  }, []);
  return (
    <div className="toasts" role="status">
      {shown.map(({ id, message }) => (
        <div key={id}>{message}</div>
      ))}
    </div>
  );
}
