import { expect, test } from "vitest";
import { NewCommits } from "../../git/new-commits.ts";
import { Objects } from "../../git/objects.ts";
import { Snapshot } from "../../git/snapshot.ts";
import { withRenames } from "../../merge/diff/renames.ts";
import { rebase } from "../../merge/files/rebase.ts";
import { blobId, FILE } from "../../model/version.ts";
import { deriveAttributes } from "./attributes.ts";
import { Draft } from "./draft.ts";
import { LfsRuleReader } from "./lfs-rules.ts";
import { StagedBlobs } from "./staged-blobs.ts";

const COUNT = 20_000;
const contents = Array.from({ length: COUNT }, (_, n) => Buffer.from(`Note ${n}\n`));
const blobs = new StagedBlobs(
  undefined,
  contents.map((bytes) => [blobId(bytes), bytes]),
);
const oids = [...blobs.held.keys()];
const empty = await Snapshot.at(new Objects(), null);

/** The most files whose content `step` looks at between two turns of the event loop. */
async function mostInOneTurn(step) {
  const seen = new Set();
  let most = 0;
  const files = oids.map((oid, n) => ({
    path: `${n % 100}/${n}.md`,
    after: {
      mode: FILE,
      get oid() {
        most = Math.max(most, seen.add(n).size);
        return oid;
      },
    },
  }));
  const nextTurn = () => {
    seen.clear();
    turn = setImmediate(nextTurn);
  };
  let turn = setImmediate(nextTurn);
  await step(files).finally(() => clearImmediate(turn));
  return most;
}

test.each(
  Object.entries({
    "placing edits": (files) =>
      rebase(
        files.map(({ path, after }) => ({ path, base: { mode: FILE, oid: "" }, mine: after })),
        { get: async () => ({ mode: FILE, oid: "" }) },
        blobs,
      ),
    "deriving LFS rules": async (files) => {
      const draft = new Draft(empty, 0);
      await draft.load([""]);
      await draft.apply(files);
      await deriveAttributes(files, draft, blobs, new LfsRuleReader());
    },
    "building a commit": (files) =>
      new NewCommits(empty).add({ author: "a", time: new Date(), message: "Add", files, blobs: blobs.held }),
    "building one wide folder": (files) =>
      new NewCommits(empty).add({
        author: "a",
        time: new Date(),
        message: "Add",
        files: files.map(({ path, after }) => ({ path: path.replace("/", "-"), after })),
        blobs: blobs.held,
      }),
    "finding renames": (files) =>
      withRenames(
        [...files, ...files.map(({ path, after }) => ({ path: `old/${path}`, before: after }))],
        blobs,
      ),
  }),
)("%s of a huge change lets other requests in", async (_, step) => {
  const most = await mostInOneTurn(step);
  expect(most).toBeGreaterThan(0);
  expect(most).toBeLessThan(COUNT / 2);
});
