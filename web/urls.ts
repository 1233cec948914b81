import { usePathname, useSearch } from "wouter/use-browser-location";

export interface FilePlace {
  /** A seq; by default the head. */
  at?: number;
  page?: number;
  line?: number;
  /** Such as `Model!B7`. */
  cell?: string;
  /** The id of a thread to go to. */
  comment?: string;
  view?: string;
}

type Query = Record<string, string | number | undefined>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return given.length > 0
    ? `${path}?${new URLSearchParams(given.map(([key, value]) => [key, `${value}`]))}`
    : path;
}

export function projectUrl(project: string, rest = ""): string {
  return `/p/${encodeURIComponent(project)}${rest}`;
}

export function fileUrl(project: string, path: string, place: FilePlace = {}): string {
  const { at, page, line, cell, comment, view } = place;
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  const address = projectUrl(project, path ? `/files/${encoded}` : "/files");
  return withQuery(address, { at, page, line, cell, comment, view });
}

export function proposalUrl(project: string, id: string): string {
  return projectUrl(project, `/proposals/${encodeURIComponent(id)}`);
}

/** There is one inbox. Opened from a project, it keeps that project around it. */
export function inboxUrl(project?: string): string {
  return project ? projectUrl(project, "/inbox") : "/inbox";
}

export function changeUrl(project: string, seq: number): string {
  return projectUrl(project, `/changes/${seq}`);
}

/** The reverse of `fileUrl`. */
export function parseFileUrl(pathname: string, search: string): FilePlace & { path: string } {
  const query = new URLSearchParams(search);
  const count = (name: string) => (/^\d+$/.test(query.get(name) ?? "") ? Number(query.get(name)) : undefined);
  const path = pathname.split("/").slice(4).filter(Boolean).map(decodeURIComponent).join("/");
  return {
    path,
    at: count("at"),
    page: count("page"),
    line: count("line"),
    cell: query.get("cell") ?? undefined,
    comment: query.get("comment") ?? undefined,
    view: query.get("view") ?? undefined,
  };
}

// The router's own hooks half decode the address, which would confuse a name such as "100%25.md".

export function useFilePlace() {
  return parseFileUrl(usePathname(), useSearch());
}

export function useSearchParams(): URLSearchParams {
  return new URLSearchParams(useSearch());
}
