import { hash } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { slicesOf } from "../../collections/turns.ts";
import { ChangeSet } from "../../model/schemas/changes.ts";
import { contentOf, digestOf, originalOf } from "../../service/accept/received.ts";
import { BodyReader } from "./body-reader.ts";
import { JsonScanner } from "./json-scanner.ts";

const MIB = 1024 ** 2;

function bodiesWith(limits) {
  const dir = mkdtempSync(join(tmpdir(), "cairn-bodies-"));
  onTestFinished(() => {
    expect(readdirSync(dir)).toEqual([]);
    rmSync(dir, { recursive: true });
  });
  return new BodyReader(dir, limits);
}

/** `abortSignal` is called once the request stands in line. */
function requestOf(body, headers = {}) {
  const request = {
    message: Object.assign(Readable.from(slicesOf(body)), { headers }),
    gone: new AbortController(),
  };
  request.inLine = new Promise((resolve) => {
    request.abortSignal = () => resolve() ?? request.gone.signal;
  });
  return request;
}

test.each([
  ["large", 4 * MIB, {}],
  ["small", 2 * MIB, {}],
  ["compressed", 4 * MIB, { "content-encoding": "gzip" }],
])("%s bodies count until they are dealt with, and the rest wait", async (kind, size, headers) => {
  const bodies = bodiesWith({ largeBytes: 8 * MIB, smallBytes: 4 * MIB, arrivingBytes: 5 * MIB });
  const sent = Array.from({ length: 8 }, (_, index) => Buffer.alloc(size, index));
  const requests = sent.map((body) => requestOf(kind === "compressed" ? gzipSync(body) : body, headers));
  let [inUse, most] = [0, 0];
  const use = (expected) => async (body) => {
    most = Math.max(most, ++inUse);
    await Promise.all(requests.map(({ inLine }) => inLine));
    await new Promise((resolve) => setImmediate(resolve));
    inUse--;
    return body.equals(expected);
  };
  const results = requests.map((request, index) => bodies.withBytes(request, 8 * MIB, use(sent[index])));
  expect(await Promise.all(results)).toEqual(sent.map(() => true));
  expect(most).toBeLessThanOrEqual(2);
});

test("beside a body that takes all the room, small ones pass and large ones get 503 in the end", async () => {
  for (const limit of [{ waitMs: 1 }, { spooledBytes: 6 * MIB }, { leaves: true }]) {
    const bodies = bodiesWith({ largeBytes: MIB, ...limit });
    const send = (size, use, request = requestOf(Buffer.alloc(size))) => bodies.withBytes(request, size, use);
    await send(4 * MIB, async () => {
      expect(await send(MIB, ({ length }) => length)).toBe(MIB);
      const request = requestOf(Buffer.alloc(4 * MIB));
      if (limit.leaves) request.inLine.then(() => request.gone.abort());
      await expect(send(4 * MIB, () => {}, request)).rejects.toMatchObject({ status: 503 });
    });
    expect(await send(4 * MIB, ({ length }) => length)).toBe(4 * MIB);
  }
});

test("a change set means the same, and a retry is known by the same digest, whichever way it is read", async () => {
  const sent = {
    files: [
      { text: 'é😀\n"files":[]', path: "a.md", executable: true },
      { path: "long.md", text: `\n${"😀".repeat(MIB / 2)}"` },
      { path: "empty.md", text: "" },
      { path: "b.bin", base64: Buffer.alloc(1000, 7).toString("base64") },
      { path: "c.md", append: "More\n", base: "3" },
      { path: "d.md", text: "New", original: { base64: "T2xk", mode: "100644" } },
    ],
    message: '"files":[]',
  };
  const parsed = ChangeSet.parse(sent);
  for (const arrivingBytes of [0, 8 * MIB]) {
    const request = requestOf(Buffer.from(JSON.stringify(sent)));
    const got = await bodiesWith({ arrivingBytes }).withJson(request, 8 * MIB, ChangeSet, (body) => body);
    expect(got.files[0].text === undefined).toBe(arrivingBytes === 0);
    expect([got.files[4].append, got.files[5].original.base64]).toEqual(
      arrivingBytes === 0 ? ["", ""] : ["More\n", "T2xk"],
    );
    expect(digestOf(got)).toBe(hash("sha256", JSON.stringify(parsed), "base64url"));
    const meaning = ({ path, executable, append, base, ...rest }) => [
      path,
      executable,
      append !== undefined,
      base,
      contentOf({ ...rest, append })?.toString("hex"),
      originalOf(rest)?.toString("hex"),
    ];
    expect(got.files.map(meaning)).toEqual(parsed.files.map(meaning));
  }
});

const manyFiles = () =>
  Array.from({ length: 3000 }, (_, index) => ({
    path: `${index}.md`,
    ...(index % 7 === 0
      ? { replace: { old: "],", new: '\\"{' } }
      : { text: `é ${index} "],[{\\`.repeat(index % 40) }),
  }));
const readSpooled = (json, use = (body) => body) =>
  bodiesWith({ arrivingBytes: 0 }).withJson(requestOf(Buffer.from(json)), 8 * MIB, ChangeSet, use);

test.each([undefined, 2])("a change set of many pieces is read whole, indented by %s", async (indent) => {
  const sent = { message: "[,", files: manyFiles(), base: 3 };
  const got = await readSpooled(JSON.stringify(sent, null, indent));
  const meaning = (file) => [file.path, file.replace, contentOf(file)?.toString()];
  expect([got.base, got.files.map(meaning)]).toEqual([3, sent.files.map(meaning)]);
  expect(digestOf(got)).toBe(hash("sha256", JSON.stringify(ChangeSet.parse(sent)), "base64url"));
});

test.each([0, 1500, 2999])(
  "a bad entry %i of a change set in pieces is named by its place",
  async (index) => {
    const files = manyFiles().with(index, { path: 5, delete: true });
    await expect(readSpooled(JSON.stringify({ message: "Add", files }))).rejects.toThrow(
      `files.${index}.path`,
    );
  },
);

test.each([
  ["a second list", (list) => `{"message":"m","files":${list},"files":[{"path":"a","text":""}]}`],
  ["the list under another name", (list) => `{"message":"m","other":${list}}`],
  ["a comma too many", (list) => `{"message":"m","files":${list.slice(0, -1)},]}`],
  ["no end", (list) => `{"message":"m","files":${list}`],
  ["only the list", (list) => list],
])("a change set in pieces with %s is invalid", async (_, wrap) => {
  await expect(readSpooled(wrap(JSON.stringify(manyFiles())))).rejects.toMatchObject({ code: "invalid" });
});

test("values are counted alike wherever the text is cut", () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...'\\",[{a') }), { minLength: 1 });
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 5 }), (strings, size) => {
      const [json, counter] = [Buffer.from(JSON.stringify(strings)), new JsonScanner()];
      for (let at = 0; at < json.length; at += size) counter.add(json.subarray(at, at + size));
      expect(counter.values).toBe(strings.length);
    }),
    { numRuns: 2000 },
  );
});
