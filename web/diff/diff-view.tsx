import "./diff.css";
import { Code, Download } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { DiffHunk, FileDiff } from "../../src/client/browser.ts";
import { blocksOf } from "../../src/merge/diff/words.ts";
import { splitPath } from "../../src/model/paths.ts";
import { kindOf, MAX_RENDERED_BYTES } from "../files/kinds.ts";
import { useWorkbook } from "../files/sheets/workbook.ts";
import { useProject } from "../project-context.tsx";
import { imageTypeOf } from "../project-image.tsx";
import { urlOfVersion, type Version } from "../read-file.ts";
import { Button, formatSize, onDemand } from "../ui/index.ts";
import { fileUrl } from "../urls.ts";
import { ImageDiff } from "./image-diff.tsx";
import { Pieces } from "./pieces.tsx";

const STATUS = { added: "Added", modified: "Edited", deleted: "Deleted", renamed: "Moved" };
const TONE = { added: "good", modified: "", deleted: "bad", renamed: "" };
const MAX_CONTEXT_BYTES = 2_000_000;
const MAX_DECK_BYTES = 20_000_000;
const MAX_CONTEXT_ROWS = 20_000;

const Edits = onDemand(() => import("./edits.tsx"));
const PageDiff = onDemand(() => import("./markdown/page-diff.tsx"));
const SlidePairs = onDemand(() => import("./slide-pairs.tsx"));

/** Whether a file's diff reads better by cell, paragraph or slide than by line. */
export const hasPlaces = (path: string) => /\.([ct]sv|xls[xm]|doc[xm]|ppt[xm])$/i.test(path);

interface Props {
  file: FileDiff;
  /** The seqs of the two sides, as in the `Diff`. An image is shown only where its seq is known. */
  from?: number;
  to?: Version;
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
  const isImage = imageTypeOf(file.path) !== undefined && (from ?? to) !== undefined;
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
        {file.compared !== "content" && <span className="muted">{sizes.join(" → ")}</span>}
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
      {isImage ? (
        <ImageDiff file={file} from={from} to={to} />
      ) : isPage(file) && !isSource ? (
        <PageDiff file={file} from={from} at={linked} source={<TextDiff file={file} />} />
      ) : file.edits?.length && hasPlaces(file.path) ? (
        <PlacesDiff file={file} from={from} to={to} />
      ) : (
        <TextDiff file={file} />
      )}
    </div>
  );
}

function isPage({ path, compared, hunks, before, after }: FileDiff): boolean {
  const size = Math.max(before?.size ?? 0, after?.size ?? 0);
  return (
    kindOf(path) === "markdown" && compared === "content" && hunks.length > 0 && size <= MAX_RENDERED_BYTES
  );
}

function PlacesDiff({ file, from, to }: Props) {
  const { path, after, edits = [], moreEdits } = file;
  const hasSlides = kindOf(path) === "deck" && after && after.size <= MAX_DECK_BYTES;
  const hasContext = kindOf(path) === "workbook" && after && after.size <= MAX_CONTEXT_BYTES;
  const { data } = useWorkbook(path, hasContext ? to : undefined, { maxRows: MAX_CONTEXT_ROWS });
  return (
    <>
      <Edits edits={edits} more={moreEdits} sheets={data?.sheets} />
      {hasSlides && from !== undefined && to !== undefined && <SlidePairs file={file} from={from} to={to} />}
    </>
  );
}

function TextDiff({ file }: Props) {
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
