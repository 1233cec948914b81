import { hash, randomBytes } from "node:crypto";
import { buffer, text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacks } from "../../../test/support/needs.ts";
import { Sandbox } from "../../../test/support/sandbox.ts";
import { AWS_ENV, Minio } from "../../../test/support/services.ts";
import { DiskStore } from "./disk-store.ts";
import { type ObjectStore, WrongSize } from "./object-store.ts";
import { S3Store } from "./s3-store.ts";

/** Every back end passes the same tests. `open` gets a folder of its own. */
const BACK_ENDS = [
  {
    name: "a disk",
    skip: false,
    open: async (dir) => ({ store: new DiskStore(dir), close: async () => {} }),
  },
  {
    name: "S3",
    skip: lacks("minio"),
    async open() {
      Object.assign(process.env, AWS_ENV);
      const minio = await new Minio().start();
      return { store: await S3Store.open(new URL(await minio.newBucket())), close: () => minio.remove() };
    },
  },
];

const factsOf = (content) => ({ oid: hash("sha256", content), size: content.length });

describe.for(BACK_ENDS)("the object store on $name", ({ skip, open }) => {
  if (skip) return test.skip("is not installed");
  const sandbox = new Sandbox();
  let store: ObjectStore;
  let close: () => Promise<void>;
  beforeAll(async () => {
    ({ store, close } = await open(sandbox.dir));
  });
  afterAll(() => close().finally(() => sandbox.remove()));

  const put = (key, content, expected) => store.put(key, [Buffer.from(content)], expected);

  test("gives back the bytes, whole or in part", async () => {
    const chunks = [randomBytes(3_000_000), randomBytes(1)];
    const bytes = Buffer.concat(chunks);
    await store.put("p/lfs/large", chunks, factsOf(bytes));
    expect(await store.size("p/lfs/large")).toBe(bytes.length);
    expect((await buffer(await store.read("p/lfs/large"))).equals(bytes)).toBe(true);
    expect(await buffer(await store.read("p/lfs/large", { start: 5, end: 9 }))).toEqual(
      bytes.subarray(5, 10),
    );
  });

  test("gives no part of an object that has another size than it must", async () => {
    await put("p/sized", "12345");
    expect(await text(await store.read("p/sized", { start: 1, end: 2 }, 5))).toBe("23");
    for (const [start, size] of [
      [1, 4],
      [1, 6],
      [7, 9],
    ])
      await expect(store.read("p/sized", { start, end: start + 1 }, size)).rejects.toThrow(WrongSize);
  });

  test("tells an empty object from none", async () => {
    await store.put("p/empty", []);
    expect([await store.size("p/empty"), await text(await store.read("p/empty"))]).toEqual([0, ""]);
    expect(await store.size("p/none")).toBeUndefined();
    await expect(store.read("p/none")).rejects.toMatchObject({ code: "not-found" });
  });

  test.each(["wrong", "righ", "right and more"])(
    "stores nothing when %j is announced as another",
    async (content) => {
      await put("p/kept", "right");
      for (const key of ["p/kept", "p/new"])
        await expect(put(key, content, factsOf("right"))).rejects.toMatchObject({ code: "invalid" });
      expect(await text(await store.read("p/kept"))).toBe("right");
      expect(await store.size("p/new")).toBeUndefined();
    },
  );

  test("stores nothing of a stream that breaks", async () => {
    async function* breaking() {
      yield Buffer.from("half");
      throw new Error("cut");
    }
    await expect(store.put("p/broken", breaking())).rejects.toThrow();
    expect(await store.size("p/broken")).toBeUndefined();
  });

  test("keeps one whole version when writers race", async () => {
    const versions = ["a", "b", "c", "d"].map((letter) => letter.repeat(500_000));
    await Promise.all(versions.map((version) => put("p/raced", version)));
    expect(versions.includes(await text(await store.read("p/raced")))).toBe(true);
  });

  test("moves small objects together, and gives none that is of another size", async () => {
    const contents = { "s/a/1": "one", "s/b/empty": "", "s/a/2": "two" };
    await store.putSmall(Object.entries(contents).map(([key, text]) => ({ key, bytes: Buffer.from(text) })));
    expect((await store.list("s/a/")).map(({ key }) => key).sort()).toEqual(["s/a/1", "s/a/2"]);
    const asked = [
      ["s/a/1", 3],
      ["s/b/empty", 0],
      ["s/a/2", 2],
      ["s/a/2", 4],
      ["s/a/2", 0],
      ["s/none", 0],
    ];
    const found = await store.readSmall(asked.map(([key, size]) => ({ key, size })));
    expect(found.map((bytes) => bytes?.toString())).toEqual(["one", "", ...Array(4).fill(undefined)]);
  });

  test("lists a folder, and touches only what exists", async () => {
    for (const key of ["r/lfs/a", "r/lfs2/b"]) await put(key, "x");
    for (const key of ["r/lfs/a", "r/lfs/none"]) await store.touch(key);
    expect(await store.list("r/lfs/")).toEqual([
      { key: "r/lfs/a", size: 1, modifiedMs: expect.any(Number), revision: expect.any(String) },
    ]);
    expect(await text(await store.read("r/lfs/a"))).toBe("x");
    expect(await store.list("r/none/")).toEqual([]);
  });

  test("removes an object or a folder, and not their namesakes", async () => {
    const keys = ["q/lfs/a", "q/text/a", "qq/a", "qq/ab"];
    for (const key of keys) await put(key, "x");
    for (const key of ["q", "qq/a", "never"]) await store.remove(key);
    expect(await Promise.all(keys.map((key) => store.size(key)))).toEqual([
      undefined,
      undefined,
      undefined,
      1,
    ]);
  });
});
