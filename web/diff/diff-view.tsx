import "./diff.css";
import { Code, Download } from "lucide-react";
import { type ComponentType, memo, type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { DiffHunk, FileDiff } from "../../src/client/browser.ts";
import { blocksOf } from "../../src/merge/diff/words.ts";
import { splitPath } from "../../src/model/paths.ts";
import { kindOf, MAX_RENDERED_BYTES } from "../files/kinds.ts";
import { useProject } from "../project-context.tsx";
import { imageTypeOf } from "../project-image.tsx";
import { urlOfVersion } from "../read-file.ts";
import { Button, formatSize, onDemand } from "../ui/index.ts";
import { fileUrl } from "../urls.ts";
import type { DiffProps } from "./diff-props.ts";
import { ImageDiff } from "./image-diff.tsx";
import { Pieces } from "./pieces.tsx";

const STATUS = { added: "Added", modified: "Edited", deleted: "Deleted", renamed: "Moved" };
const TONE = { added: "good", modified: "", deleted: "bad", renamed: "" };

const PageDiff = onDemand(() => import("./markdown/page-diff.tsx"));
const CellsDiff = onDemand(() => import("./cells/cells-diff.tsx"));
const WordDiff = onDemand(() => import("./pages/word-diff.tsx"));
const DeckDiff = onDemand(() => import("./pages/deck-diff.tsx"));
const BY_PLACES: Record<string, ComponentType<DiffProps>> = {
  table: CellsDiff,
  workbook: CellsDiff,
  word: WordDiff,
  deck: DeckDiff,
};

/** Whether a file's diff reads better by cell, paragraph or slide than by line. */
export const hasPlaces = (path: string) => kindOf(path) in BY_PLACES;

interface Props extends DiffProps {
  /** The later side has not been made yet, so the name leads to the file as it is now. */
  isPreview?: boolean;
  /** A control before the name. */
  lead?: ReactNode;
  /** A note under it. */
  children?: ReactNode;
}

/** What happened to one file, word by word. */
export function DiffView({ file, from, to, isPreview, lead, children }: Props) {
  const { project, name, head } = useProject();
  const at = file.after && !(isPreview && file.before) ? to : from;
  const sizes = [file.before, file.after].flatMap((side) => (side ? formatSize(side.size) : []));
  const [isSource, setSource] = useState(false);
  const linked = typeof at === "number" && at !== head ? at : undefined;
  return (
    <div className="diff">
      <div className="diff-title row">
        {lead}
        <span className="truncate grow" title={file.path}>
          {file.from && <span className="muted">{file.from} → </span>}
          {typeof at === "object" ? (
            <strong>{file.path}</strong>
          ) : (
            <Link href={fileUrl(name, isPreview ? (file.from ?? file.path) : file.path, { at: linked })}>
              {file.path}
            </Link>
          )}
        </span>
        {file.compared !== "content" && !file.edits?.length && (
          <span className="muted">{[...new Set(sizes)].join(" → ")}</span>
        )}
        <span className={`badge ${TONE[file.status]}`}>{STATUS[file.status]}</span>
        {isPage(file) && (
          <Button
            variant="ghost"
            icon={Code}
            aria-label="Show the source"
            aria-pressed={isSource}
            onClick={() => setSource(!isSource)}
          />
        )}
        {typeof to === "object" && file.after && (
          <a
            className="button ghost"
            href={urlOfVersion(project, file.path, to)}
            download={splitPath(file.path)[1]}
            aria-label={`Download ${file.path} as proposed`}
            title="Download as proposed"
          >
            <Download />
          </a>
        )}
      </div>
      {children}
      {isSource ? <TextDiff file={file} /> : <Body {...{ file, from, to }} at={linked} />}
    </div>
  );
}

/** In the file's own terms, where it has any. `at` is the seq that links lead to. */
function Body({ at, ...props }: DiffProps & { at?: number }) {
  const { file, from, to } = props;
  if (imageTypeOf(file.path) && (from ?? to) !== undefined) return <ImageDiff {...props} />;
  if (isPage(file)) return <PageDiff {...props} at={at} source={<TextDiff file={file} />} />;
  const View = (file.edits?.length && BY_PLACES[kindOf(file.path)]) || TextDiff;
  return <View {...props} />;
}

function isPage({ path, compared, hunks, before, after }: FileDiff): boolean {
  const size = Math.max(before?.size ?? 0, after?.size ?? 0);
  return (
    kindOf(path) === "markdown" && compared === "content" && hunks.length > 0 && size <= MAX_RENDERED_BYTES
  );
}

function TextDiff({ file }: DiffProps) {
  const note = file.compared === "pending" ? "Its text is still being read." : file.note;
  return (
    <>
      {note && <p className="diff-note">{note}</p>}
      {file.hunks.map((hunk) => (
        <Hunk
          key={`${hunk.oldStart} ${hunk.newStart}`}
          hunk={hunk}
          reflows={file.compared === "parsed-text"}
        />
      ))}
      {file.truncated && <p className="diff-note">More has changed than is shown here.</p>}
    </>
  );
}

const Hunk = memo(({ hunk, reflows }: { hunk: DiffHunk; reflows: boolean }) => (
  <div className="diff-hunk">
    <Pieces blocks={blocksOf(hunk, reflows)} />
  </div>
));
