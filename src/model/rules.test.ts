import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Sandbox, writeFiles } from "../../test/support/sandbox.ts";
import { joinAttributes, splitAttributes } from "./attributes.ts";
import { isAffordableGlob, matchGlobs } from "./glob.ts";
import { isWithinGlobs } from "./glob-lists.ts";
import { foldName, linkStaysInside, pathViolation } from "./paths.ts";
import { formatPointer, isDamagedPointer, parsePointer } from "./pointer.ts";

const SEEDED = { seed: 1, numRuns: 2000 };
const madeOf = (pieces, maxLength = 6) =>
  fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength });
const [BEGIN, END] = `${joinAttributes({ own: Buffer.alloc(0), exceptions: new Map() })}`.match(/^#.*/gm);
const oddPath = madeOf([...'a/ *?[]\\"#!é', BEGIN, END]).filter((path) => !pathViolation(path));

const sandbox = new Sandbox();
const git = async (input, ...args) => sandbox.run("git", args, { input });
beforeAll(() => git("", "init"));
afterAll(() => sandbox.remove());

test("a pointer has one encoding, and an edit past its first line is seen", () => {
  const pointer = fc.record({
    oid: fc.stringMatching(/^[0-9a-f]{64}$/),
    size: fc.integer({ min: 1, max: 5e9 }),
  });
  const edit = (original, at, inserted) => {
    const bytes = formatPointer(original);
    expect(parsePointer(bytes)).toEqual(original);
    const edited = Buffer.concat([bytes.subarray(0, at), Buffer.from(inserted), bytes.subarray(at)]);
    const parsed = parsePointer(edited);
    if (parsed) expect(formatPointer(parsed)).toEqual(edited);
    else expect(isDamagedPointer(edited, original)).toBe(true);
  };
  fc.assert(fc.property(pointer, fc.nat(140), madeOf([..."0a \r\n\0é"]), edit), SEEDED);
});

test("every name that is allowed passes git fsck, even for a link", async () => {
  const pieces = [
    ".git",
    ".GIT",
    "git",
    "modules",
    "attributes",
    "mod",
    "att",
    "gi7eba",
    "gi7d29",
    "~1",
    ".",
    " ",
    ":",
    "\\",
    "\u200c",
    "a",
  ];
  const names = new Set(fc.sample(madeOf(pieces, 4), { seed: 1, numRuns: 30_000 }));
  const allowed = [...names].filter(
    (name) => !pathViolation(name) && !/^\.git(modules|attributes)$/.test(foldName(name)),
  );
  expect(allowed.length).toBeGreaterThan(1000);
  const blob = (await git("a", "hash-object", "-w", "--stdin")).stdout.trim();
  await git(allowed.map((name) => `120000 blob ${blob}\t${name}\0`).join(""), "mktree", "-z");
  expect(await git("", "fsck", "--strict", "--no-dangling")).toMatchObject({
    code: 0,
    stderr: expect.not.stringMatching(/error|warning/),
  });
});

test("an allowed path or link never leads out of the project", () => {
  const steps = madeOf(["a", "..", ".", "/", "/", ".git"], 8);
  const resolve = (path) => new URL(path, "file:///root/project/").pathname;
  const staysInside = (path, target) => {
    if (pathViolation(path)) return;
    expect(resolve(path)).toBe(`/root/project/${path}`);
    if (linkStaysInside(path, target))
      expect(resolve(`${path}/../${target}`)).toMatch(/^\/root\/project\/(?!\.git(\/|$))/);
  };
  fc.assert(fc.property(steps, steps, staysInside), SEEDED);
});

test("the server's block comes apart from whatever people wrote above it", () => {
  const own = madeOf(["*.md text", "\n", "\r\n", BEGIN, END]).map((text) => Buffer.from(text));
  const exceptions = fc.array(fc.tuple(oddPath, fc.boolean())).map((entries) => new Map(entries));
  const roundTrip = (own, exceptions) => {
    expect(splitAttributes(joinAttributes({ own, exceptions }))).toEqual({ own, exceptions });
  };
  fc.assert(fc.property(own, exceptions, roundTrip), SEEDED);
});

test("Git reads each of the block's rules as meant for one path", async () => {
  const paths = [...new Set(fc.sample(oddPath, SEEDED))];
  const exceptions = new Map(paths.filter((_, index) => index % 2).map((path) => [path, true]));
  writeFiles(sandbox.dir, { ".gitattributes": joinAttributes({ own: Buffer.alloc(0), exceptions }) });
  const { stdout } = await git(
    paths.map((path) => `${path}\0`).join(""),
    "check-attr",
    "-z",
    "--stdin",
    "filter",
  );
  expect(stdout).toBe(
    paths.map((path) => `${path}\0filter\0${exceptions.has(path) ? "lfs" : "unspecified"}\0`).join(""),
  );
});

test("a scope minted inside a folder matches nothing outside it", () => {
  const glob = madeOf([...'a/*?[]{},|()\\!+"', "**", "..", "\\\\"], 8).filter(isAffordableGlob);
  const staysInside = (start, rest) => {
    if (!isWithinGlobs(start + rest, ["notes/**"])) return;
    for (const path of ["a", "b/a", "notesa", "notesa/a"])
      expect(matchGlobs([start + rest])(path)).toBe(false);
  };
  fc.assert(fc.property(fc.constantFrom("notes/", "/notes/", "notes"), glob, staysInside), SEEDED);
});
