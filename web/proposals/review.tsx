import { type ReactNode, useEffect, useRef, useState } from "react";
import type { FileDiff, Proposal, ProposalDiff } from "../../src/client/browser.ts";
import { hasCode } from "../../src/model/errors.ts";
import { type DiffSource, PagedFile, useDiffPages } from "../diff/diff-pages.tsx";
import { useProject } from "../project-context.tsx";
import { ErrorNote } from "../ui/index.ts";
import { ConflictNote } from "./conflict-note.tsx";
import { Decision } from "./decision.tsx";

interface Props {
  proposal: Proposal;
  isOutdated: boolean;
  onDecided(proposal: Proposal): void;
  /** A notice, which stays in view with the buttons. */
  children: ReactNode;
}

/** One revision as it would land now, with a tick for each file. */
export function Review({ proposal, isOutdated, onDecided, children }: Props) {
  const { project, head, mayWrite } = useProject();
  const { id, revision, status } = proposal;
  const source: DiffSource<ProposalDiff> = {
    key: ["proposed", id, revision, status],
    load: (query) => project.proposalDiff(id, { ...query, revision }),
  };
  const { pages, files, more, error, refetch, isFetching } = useDiffPages(source, !isOutdated);
  const [unticked, setUnticked] = useState<string[]>([]);
  const [diff] = pages;
  const isOpen = status === "open";
  // What would land depends on the head. Loading again in place keeps the pages that are open.
  const loadedAt = useRef(head);
  useEffect(() => {
    if (!isOpen || isOutdated || isFetching || loadedAt.current === head) return;
    loadedAt.current = head;
    void refetch();
  }, [isOpen, isOutdated, isFetching, head, refetch]);
  const conflicts = new Map(
    pages.flatMap((page) => (isOpen ? page.conflicts : [])).map((one) => [one.path, one]),
  );
  const conflictOf = ({ path, from }: FileDiff) => conflicts.get(path) ?? conflicts.get(from ?? "");
  const isLeft = (file: FileDiff) => unticked.includes(file.path) || conflictOf(file) !== undefined;
  const left = new Set([
    ...conflicts.keys(),
    ...unticked,
    ...files.filter(isLeft).flatMap(({ path, from }) => (from ? [path, from] : path)),
  ]);
  const hasTicks = isOpen && mayWrite && (diff?.total ?? 0) > 1;
  const toggle = (path: string) =>
    setUnticked(unticked.includes(path) ? unticked.filter((other) => other !== path) : [...unticked, path]);
  return (
    <>
      {!hasCode(error, "stale-base") && <ErrorNote error={error} />}
      {isOpen && diff?.total === 0 && <p className="muted">The project already holds all of this.</p>}
      <div className="change-diffs">
        {files.map((file) => (
          <PagedFile
            key={`${file.path} ${file.before?.size} ${file.after?.size}`}
            source={source}
            file={file}
            from={diff?.from}
            to={{ proposal: id, revision }}
            isPreview
            lead={
              hasTicks && (
                <input
                  type="checkbox"
                  aria-label={`Accept ${file.path}`}
                  checked={!isLeft(file)}
                  disabled={conflictOf(file) !== undefined}
                  onChange={() => toggle(file.path)}
                />
              )
            }
          >
            <ConflictNote conflict={conflictOf(file)} />
          </PagedFile>
        ))}
        {more}
      </div>
      {isOpen && (
        <div className="decision">
          {children}
          {diff && mayWrite && (
            <Decision
              {...{ proposal, diff, isOutdated, onDecided }}
              paths={left.size > 0 ? proposal.paths.filter((path) => !left.has(path)) : undefined}
              count={diff.total - files.filter(isLeft).length}
            />
          )}
        </div>
      )}
    </>
  );
}
