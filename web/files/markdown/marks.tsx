import { Quote } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { Link } from "wouter";
import { type Cited, isStale, type Link as WikiMark } from "../../../src/knowledge/pages/marks.ts";
import { joinPath, splitPath } from "../../../src/model/paths.ts";
import { useProject } from "../../project-context.tsx";
import { ProjectImage } from "../../project-image.tsx";
import { type FilePlace, fileUrl } from "../../urls.ts";
import { kindOf } from "../kinds.ts";
import { fileOf, follow } from "./links.ts";
import { slugOf } from "./parse.ts";

export interface Backlink {
  path: string;
  title?: string;
}

export interface Page {
  path: string;
  /** The seq that it is of, if not the head. */
  at?: number;
  /** Where a knowledge project derives them. */
  backlinks?: Backlink[];
  /** The look-up of its links has ended, well or not. */
  isLookedUp?: boolean;
  /** Where a link's target leads. Absent until the links have been looked up. */
  resolve?(target: string): string | undefined;
  /** What has become of cited evidence, where that is known. */
  findingOf?(cited: Cited): { standing: string; renamedTo?: string } | undefined;
}

export const PageContext = createContext<Page>({ path: "" });

function usePage() {
  const page = use(PageContext);
  const { name } = useProject();
  return {
    ...page,
    urlOf: (path: string, place?: FilePlace) => fileUrl(name, path, { ...place, at: page.at }),
  };
}

export function WikiLink({ mark: { target, heading, label, isEmbed } }: { mark: WikiMark }) {
  const { path: from, resolve, urlOf, at } = usePage();
  const path = target ? resolve?.(target) : from;
  const text = label ?? [target, heading].filter(Boolean).join(" › ");
  if (path && isEmbed && kindOf(path) === "image") {
    const width = Number.parseInt(label ?? "", 10) || undefined;
    return <ProjectImage path={path} seq={at} alt={width ? target : text} width={width} />;
  }
  if (path) {
    const page = Number(/^page=(\d+)$/.exec(heading ?? "")?.[1]) || undefined;
    return <Link href={urlOf(path, { page }) + (heading && !page ? `#${slugOf(heading)}` : "")}>{text}</Link>;
  }
  if (!resolve) return <span className="unresolved">{text}</span>;
  const named = /\.\w{2,4}$/.test(target) ? target : `${target}.md`;
  const unwritten = target.includes("/") ? named : joinPath(splitPath(from)[0], named);
  return (
    <Link className="unwritten" title="Nobody has written this page yet" href={urlOf(unwritten)}>
      {text}
    </Link>
  );
}

export function CitationLink({ mark }: { mark: Cited }) {
  const { seq, path } = mark;
  const { standing = "", renamedTo: project = mark.project } = use(PageContext).findingOf?.(mark) ?? {};
  const hasAged = isStale({ standing });
  return (
    <Link
      className={hasAged ? "citation stale" : "citation"}
      title={`${path} in ${project}, as it was at change ${seq}`}
      href={fileUrl(project.toLowerCase(), path, { at: seq })}
    >
      <Quote />
      <bdi>{splitPath(path)[1]}</bdi>
      {hasAged && ` (${standing} since)`}
    </Link>
  );
}

export function MarkdownLink({ address, children }: { address: string; children: ReactNode }) {
  const { path, resolve, urlOf } = usePage();
  const place = follow(address, path);
  if (!place) return children;
  if ("path" in place) return <Link href={urlOf(fileOf(place, resolve)) + place.hash}>{children}</Link>;
  return (
    <a href={place.href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** Another site's image is never fetched, since that would tell the site who reads what. */
export function MarkdownImage({ address, alt }: { address: string; alt: string }) {
  const { path, resolve, isLookedUp, at } = use(PageContext);
  const place = follow(address, path);
  if (place && "path" in place && kindOf(place.path) === "image")
    return (isLookedUp || !place.target) && <ProjectImage path={fileOf(place, resolve)} seq={at} alt={alt} />;
  return <MarkdownLink address={address}>Image: {alt || address}</MarkdownLink>;
}
