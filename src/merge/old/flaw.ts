/** What is wrong with a file, given its format. */
export interface Flaw {
  /** Completes "The file would…". */
  would: string;
  /** Above 0. Lets a file that was never quite regular merge as long as it gets no worse. */
  severity: number;
}

export function unreadable(format: string): Flaw {
  return { would: `no longer be valid ${format}`, severity: Number.POSITIVE_INFINITY };
}
