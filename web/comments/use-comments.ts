import { useEffect, useMemo, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Anchor, Comment } from "../../src/model/schemas/comments.ts";
import { allPages } from "../cairn.ts";
import { useFiles } from "../files/files-context.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { pollWhile } from "../queries.ts";
import { useFilePlace } from "../urls.ts";
import type { Commenting } from "./comments-context.ts";

const NONE: Comment[] = [];

/** A comment that is being written. `at` is the version that its place was picked in. */
export interface NewComment {
  anchor: Anchor;
  at: number;
}

export type FileComments = ReturnType<typeof useFileComments>;

/** The threads on the file at `path`, and the state of the panel that shows them. `seq` is the version on screen. */
export function useFileComments(path: string, seq: number, enabled: boolean) {
  const { project } = useProject();
  const { urlOf } = useFiles();
  const { comment: activeId, view } = useFilePlace();
  const { data, error } = useProjectQuery(
    ["comment", "threads", path, seq],
    async () => {
      const pages = await allPages((after?: number) =>
        project.comments.list({ path, all: true, limit: 1000, after }),
      );
      return pages.flatMap(({ comments }) => comments).sort(byPlace);
    },
    { enabled, ...pollWhile<Comment[]>((threads) => threads.some(({ place }) => place === "pending")) },
  );
  const threads = (enabled && data) || NONE;
  // A link to a thread may hold the name that its file had then.
  const isElsewhere = enabled && activeId !== undefined && data?.every(({ id }) => id !== activeId) === true;
  const { data: moved } = useProjectQuery(["comment", activeId], () => project.comments.get(activeId ?? ""), {
    enabled: isElsewhere,
    placeholderData: undefined,
  });
  useEffect(() => {
    if (moved && moved.path !== path) navigate(urlOf(moved.path, { comment: moved.id }), { replace: true });
  }, [moved, path, urlOf]);
  const [picked, pick] = useState<Anchor>();
  const [writing, setWriting] = useState<NewComment>();
  const [wanted, setWanted] = useState<boolean>();
  // A thread that is resolved while it is on screen stays there, with any reply that is being typed.
  const seenOpen = useRef(new Set<string>()).current;
  for (const { id, resolved } of threads) if (!resolved || id === activeId) seenOpen.add(id);
  const commenting = useMemo<Commenting>(
    () => ({
      placed: threads.filter(({ resolved, place }) => !resolved && (place === "found" || place === "edited")),
      active: threads.find(({ id }) => id === activeId),
      open({ id }) {
        setWanted(true);
        navigate(urlOf(path, { view, comment: id }), { replace: true });
      },
      pick,
    }),
    [threads, activeId, urlOf, path, view],
  );
  const current = threads.filter(({ id }) => seenOpen.has(id));
  return {
    commenting,
    current,
    earlier: threads.filter(({ id }) => !seenOpen.has(id)),
    error,
    picked: enabled ? picked : undefined,
    writing,
    isShown: enabled && (writing !== undefined || (wanted ?? current.length > 0)),
    setShown: setWanted,
    start: () => setWriting({ anchor: picked ?? {}, at: seq }),
    stop: () => setWriting(undefined),
  };
}

function byPlace(a: Comment, b: Comment): number {
  return (a.page ?? 0) - (b.page ?? 0) || (a.line ?? 0) - (b.line ?? 0);
}
