import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  isOpen: boolean;
  onToggle(): void;
  className?: string;
  children: ReactNode;
}

/** A line with an arrow, which opens and closes what lies below it. */
export function Disclosure({ isOpen, onToggle, className = "", children }: Props) {
  return (
    <button type="button" className={`disclosure ${className}`} aria-expanded={isOpen} onClick={onToggle}>
      <ChevronRight />
      {children}
    </button>
  );
}
