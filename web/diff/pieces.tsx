// biome-ignore-all lint/suspicious/noArrayIndexKey: a diff's parts have no identity but their place
import type { blocksOf } from "../../src/merge/diff/words.ts";

const TAG = { same: "span", added: "ins", removed: "del" } as const;

/** Text with its added and removed words marked. */
export function Pieces({ blocks }: { blocks: ReturnType<typeof blocksOf> }) {
  return blocks.map((block, index) => (
    <div key={index} className={`diff-block ${block.kind}`}>
      {block.pieces.map(({ kind, text }, index) => {
        const Tag = TAG[kind];
        return <Tag key={index}>{text}</Tag>;
      })}
    </div>
  ));
}
