import { Link } from "wouter";

interface Props {
  label: string;
  /** The words for each key. */
  tabs: Record<string, string>;
  current: string;
  hrefOf(key: string): string;
}

export function Tabs({ label, tabs, current, hrefOf }: Props) {
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(tabs).map(([key, words]) => (
        <Link key={key} href={hrefOf(key)} aria-current={key === current ? "page" : undefined}>
          {words}
        </Link>
      ))}
    </nav>
  );
}
