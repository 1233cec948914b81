interface Place {
  path: string;
  quote?: string | null;
  line?: number | null;
  page?: number | null;
  cell?: string | null;
}

export function placeName({ path, quote, line, page, cell }: Place): string {
  if (cell) return `Cell ${cell}`;
  if (page) return `${/\.(ppt[xm]?|odp)$/i.test(path) ? "Slide" : "Page"} ${page}`;
  if (line) return `Line ${line}`;
  return quote ? "These words" : "The whole file";
}

export function Quote({ text }: { text: string }) {
  return (
    <blockquote className="clamped" dir="auto">
      {text}
    </blockquote>
  );
}
