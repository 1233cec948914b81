import { expect, test } from "vitest";
import { secretInChunks, secretInText } from "./secrets.ts";

const KEY = `-----BEGIN RSA ${"PRIVATE"} KEY-----\nabc\n`;
const FILLER = "a PRIVATE KEY in prose\n".repeat(500);

test.each(["utf8", "utf16le"])("a key is found wherever %s text is cut", async (encoding) => {
  const bytes = Buffer.from(`\ufeff${FILLER}${KEY}`, encoding);
  expect(secretInText(bytes)).toBe("a private key");
  for (let cut = bytes.length - 100; cut < bytes.length; cut++) {
    const chunks = [bytes.subarray(0, cut), bytes.subarray(cut, cut + 3), bytes.subarray(cut + 3)];
    expect(await secretInChunks(chunks)).toBe("a private key");
  }
  expect(await secretInChunks([Buffer.from(`\ufeff${FILLER}`, encoding)])).toBeUndefined();
});

test("of a binary, only the first piece is read", async () => {
  let pieces = 0;
  async function* binary() {
    while (++pieces < 10) yield Buffer.alloc(100_000);
  }
  expect([await secretInChunks(binary()), pieces]).toEqual([undefined, 1]);
});
