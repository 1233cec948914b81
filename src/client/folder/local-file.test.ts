import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CHUNK_BYTES } from "../sdk/files/disk-file.ts";
import { MAX_WHOLE_BYTES, readLocal } from "./local-file.ts";

test("a conflict marker is noticed where it lies across two chunks of a long text", async () => {
  const dir = mkdtempSync(join(tmpdir(), "cairn-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const text = Buffer.alloc(MAX_WHOLE_BYTES + 1, "a line\n");
  const read = () => {
    writeFileSync(join(dir, "a.log"), text);
    return readLocal(dir, "a.log", { maxTextBytes: 1024 });
  };
  expect(await read()).toMatchObject({ mayBeMarked: false });
  text.write("\n<<<<<<< HEAD\n", CHUNK_BYTES - 4);
  expect(await read()).toMatchObject({ mayBeMarked: true });
});
