import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { formatPointer } from "../../model/pointer.ts";
import { readContents } from "./contents.ts";

const TEXT = Buffer.from("a line\n".repeat(10_000));
const BINARY = Buffer.alloc(TEXT.length);

/** Reads three large files, and counts the bytes that this takes from the store. */
async function read(path, sides, size) {
  const store = new Map(Object.values(sides).map((bytes) => [hash("sha256", bytes), bytes]));
  let fetched = 0;
  const blobs = {
    read: async (oid) => formatPointer({ oid, size: size ?? store.get(oid).length }),
    readLarge: async ({ oid }, length) => {
      const bytes = store.get(oid).subarray(0, length);
      fetched += bytes.length;
      return bytes;
    },
  };
  const versions = Object.entries(sides).map(([side, bytes]) => [side, { oid: hash("sha256", bytes) }]);
  return { ...(await readContents(path, Object.fromEntries(versions), blobs)), fetched };
}

const ALL_TEXT = { base: TEXT, theirs: TEXT, mine: TEXT };

test("what cannot merge is not fetched", async () => {
  expect(await read("a.PDF", ALL_TEXT)).toEqual({ reason: expect.stringContaining("binary"), fetched: 0 });
  expect(await read("a", ALL_TEXT, 2 ** 25 + 1)).toEqual({
    reason: expect.stringContaining("32 MiB"),
    fetched: 0,
  });
  for (const side of Object.keys(ALL_TEXT)) {
    const { reason, fetched } = await read("a.dat", { ...ALL_TEXT, [side]: BINARY });
    expect([reason, fetched <= 24_000]).toEqual([expect.stringContaining("binary"), true]);
  }
});

test.each([0, 1])("UTF-16 is text, wherever its start is cut (%i)", async (shift) => {
  const bytes = Buffer.from(`\ufeff${"a".repeat(shift)}${"😀".repeat(5000)}`, "utf16le");
  expect((await read("a", { theirs: bytes, mine: bytes })).mine.equals(bytes)).toBe(true);
});
