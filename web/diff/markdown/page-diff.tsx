import "../../files/markdown/markdown.css";
import "./page-diff.css";
import { type ReactNode, useMemo, useState } from "react";
import { bodyStartOf } from "../../../src/knowledge/pages/front-matter-fences.ts";
import { Blocks } from "../../files/markdown/blocks.tsx";
import { PageContext } from "../../files/markdown/marks.tsx";
import { frontMatterOf, type Links, makeNode, type Node, parseMarkdown } from "../../files/markdown/parse.ts";
import { useLinks } from "../../files/markdown/use-links.ts";
import { useText } from "../../read-file.ts";
import { Button } from "../../ui/index.ts";
import type { DiffProps } from "../diff-props.ts";
import { applyHunks, linesOf } from "./apply-hunks.ts";
import { compareBlocks } from "./compare-blocks.ts";
import { fold } from "./fold.ts";
import { hasMarks } from "./nodes.ts";

interface Props extends DiffProps {
  /** The seq that its links and pictures are of, if not the head. */
  at?: number;
  /** The diff of the source, for a change that the page would not show. */
  source: ReactNode;
}

/** A Markdown page as it is read, with the words that came and went marked. */
export default function PageDiff({ file, from, at, source }: Props) {
  const { path, before, after, hunks } = file;
  const isEdit = Boolean(before && after);
  // The later side may be only a preview, so it is made from the hunks.
  const { data, isLoading } = useText(file.from ?? path, isEdit ? from : undefined);
  const old = isEdit ? data?.text : linesOf(hunks, "-").join("\n");
  const page = useMemo(() => {
    const fresh = old === undefined ? undefined : applyHunks(old, hunks);
    return old === undefined || fresh === undefined ? undefined : comparePages(old, fresh, isEdit);
  }, [old, hunks, isEdit]);
  if (isLoading) return null;
  return page?.blocks.some(hasMarks) ? <MarkedPage {...page} {...{ file, at }} /> : source;
}

function comparePages(before: string, after: string, isEdit: boolean) {
  const [old, fresh] = [parsePage(before), parsePage(after)];
  const links = {
    targets: [...new Set([...old.links.targets, ...fresh.links.targets])],
    addresses: [...new Set([...old.links.addresses, ...fresh.links.addresses])],
  };
  const whole = () => makeNode(after ? "ins" : "del", (after ? fresh : old).blocks, { class: "whole all" });
  return { links, blocks: isEdit ? compareBlocks(old.blocks, fresh.blocks) : [whole()] };
}

/** Front matter becomes a block of code. */
function parsePage(text: string) {
  const front = frontMatterOf(text).replace(/^/gm, "    ");
  const { blocks, links } = parseMarkdown(text.slice(bodyStartOf(text)));
  return { blocks: [...parseMarkdown(front).blocks, ...blocks], links };
}

function MarkedPage({
  file,
  at,
  blocks,
  links,
}: Pick<Props, "file" | "at"> & { blocks: Node[]; links: Links }) {
  const [isWhole, setWhole] = useState(false);
  const folded = useMemo(() => fold(blocks), [blocks]);
  // Past a cut, the page would show old words as if they had stayed.
  const canUnfold = !file.truncated && sizeOf(folded) < sizeOf(blocks);
  return (
    <>
      <PageContext value={useLinks(file.path, links, at)}>
        <div className="markdown diff-page">
          <Blocks nodes={isWhole && canUnfold ? blocks : folded} />
        </div>
      </PageContext>
      {file.truncated && <p className="diff-note">More has changed than is shown here.</p>}
      {canUnfold && (
        <Button variant="ghost" className="diff-more" onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Show only what changed" : "Show the whole page"}
        </Button>
      )}
    </>
  );
}

const sizeOf = (nodes: Node[]): number => nodes.reduce((sum, { children }) => sum + 1 + sizeOf(children), 0);
