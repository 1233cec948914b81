import { chmodSync, closeSync, existsSync, openSync, readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { crashAt, crashPoints } from "../support/crash.ts";
import { refusal } from "../support/refusal.ts";
import { binary, lines, paths, useServer } from "./support.ts";

const { desk, team, head } = useServer();
const TEXT = lines("a", 12);
const edit = (changes) => TEXT.replace(/a line (\d+)/g, (line, number) => changes[number] ?? line);
const THEIRS = edit({ 1: "their one", 5: "their five", 9: "their nine" });
const MINE = edit({ 1: "my one", 9: "my nine" });
const MINE_WINS = edit({ 1: "my one", 5: "their five", 9: "my nine" });
const BY_HAND = edit({ 1: "our one", 5: "their five", 9: "our nine" });
const MERGED = "_conflicts/n/merged";

/** Two clashes, and one edit of theirs that is in nobody's way. */
async function clashing(theirs = { n: THEIRS }, mine = { n: MINE }) {
  const [project, a, b] = await team({ n: TEXT });
  await b.save(theirs);
  const { conflicts } = await refusal(a.save(mine));
  return { project, a, b, conflicts };
}

test("--mine wins each clash, and their other edits stay", async () => {
  const { project, a } = await clashing();
  chmodSync(a.path("n"), 0o755);
  expect(await a.ok("resolve", "n", "--mine")).toMatchObject({
    paths: ["n"],
    incoming: ["n"],
    discarded: [],
  });
  await a.submit();
  expect([await head(project), existsSync(a.path("_conflicts"))]).toEqual([{ n: MINE_WINS }, false]);
  expect(statSync(a.path("n")).mode & 0o100).toBe(0o100);
});

test("--mine --whole takes the working file as it is", async () => {
  const { project, a } = await clashing();
  expect((await a.json("resolve", "n", "--theirs", "--whole")).exit).toBe(2);
  expect(await a.ok("resolve", "n", "--mine", "--whole")).toMatchObject({ incoming: [] });
  await a.submit();
  expect(await head(project)).toEqual({ n: MINE });
});

test.for([
  [
    "log.md",
    "Count: 5\n\n- one\n",
    "Count: 6\n\n- one\n- theirs\n",
    "Count: 7\n\n- one\n- mine\n",
    "Count: 8\n\n- one\n- mine\n- theirs\n",
  ],
  ["run.log", "5\nstart\n", "6\nstart\ntheirs\n", "7\nstart\nmine\n", "8\nstart\ntheirs\nmine\n"],
  ["t.csv", "id,n\na,5\n", "id,n\na,6\nb,1\n", "id,n\na,7\nc,1\n", "id,n\na,8\nb,1\nc,1\n"],
  ["k.json", '{"n": 5, "l": [1]}', '{"n": 6, "l": [1, 2]}', '{"n": 7, "l": [1]}', '{"n": 8, "l": [1, 2]}'],
  ["n", TEXT, `${THEIRS}more\n`, MINE, `${BY_HAND}more\n`],
])("their edits that were copied into %s by hand count once", async ([path, base, theirs, mine, byHand]) => {
  const [project, a, b] = await team({ [path]: base });
  await b.save({ [path]: theirs });
  await refusal(a.save({ [path]: mine }));
  a.write({ [path]: byHand });
  await a.resolve("mine", path);
  await a.submit();
  expect(await head(project)).toEqual({ [path]: byHand });
});

test("a line that both appended on their own stays twice", async () => {
  const [, a, b] = await team({ "run.log": `5\n${TEXT}` });
  await b.save({ "run.log": `6\n${TEXT}done\n` });
  await refusal(a.save({ "run.log": `7\n${TEXT}done\n` }));
  await a.resolve("mine", "run.log");
  expect(a.read("run.log")).toBe(`7\n${TEXT}done\ndone\n`);
});

test("--mine does not drop their edits over a slip in the working file", async () => {
  const [, a, b] = await team({ "k.json": '{"n": 5, "m": 0}' });
  await b.save({ "k.json": '{"n": 6, "m": 1}' });
  await refusal(a.save({ "k.json": '{"n": 7, "m": 0}' }));
  a.write({ "k.json": '{"n": 8 "m": 0' });
  expect((await refusal(a.resolve("mine", "k.json"))).message).toContain("not valid JSON");
  a.write({ "k.json": '{"n": 8, "m": 0}' });
  await a.resolve("mine", "k.json");
  expect(a.read("k.json")).toBe('{"n": 8, "m": 1}');
});

const MOVES = {
  "they moved it": [{ n: null, m: THEIRS }, { n: MINE }, "n"],
  "I moved it": [{ n: THEIRS }, { n: null, m: MINE }, "m"],
  "both moved it": [{ n: null, m: THEIRS }, { n: null, m: MINE }, "m"],
};

test.for(Object.keys(MOVES).flatMap((row) => ["mine", "merged"].map((way) => [row, way])))(
  "%s, and --%s leaves one file with the edits of both",
  async ([row, way]) => {
    const [theirs, mine, working] = MOVES[row];
    const { project, a, conflicts } = await clashing(theirs, mine);
    const { merged, clashes } = conflicts.find(({ path }) => path === working);
    expect(clashes).toHaveLength(2);
    if (way === "merged") a.write({ [merged]: BY_HAND });
    await a.resolve(way, "");
    await a.submit();
    expect(await head(project)).toEqual({ m: way === "mine" ? MINE_WINS : BY_HAND });
  },
);

test("--mine does not win against what came later to a file that they moved", async () => {
  const { a, b } = await clashing({ n: null, m: THEIRS });
  await b.save({ m: THEIRS.replace("their one", "later") });
  await refusal(a.sync());
  await a.resolve("mine", "n");
  const { conflicts } = await refusal(a.submit());
  expect(conflicts).toMatchObject([{ path: "m", clashes: [{ theirs: expect.stringContaining("later") }] }]);
});

test("--mine refuses to choose between edits under the old name and the new", async () => {
  const { a } = await clashing({ n: null, m: THEIRS });
  a.write({ m: BY_HAND });
  expect((await refusal(a.resolve("mine", "n"))).hint).toContain("--theirs");
  expect(a.files()).toEqual({ n: MINE, m: BY_HAND });
});

test("--merged takes the hand merge once it has no markers, and keeps the working file", async () => {
  const { project, a } = await clashing();
  const marked = a.read(MERGED);
  for (const text of [marked, ...marked.match(/^[<|=>]{7}.*\n/gm).map((marker) => BY_HAND + marker)]) {
    a.write({ [MERGED]: text });
    expect((await refusal(a.resolve("merged", "n"))).message).toContain("marker, in line");
    expect([a.read("n"), a.read(MERGED)]).toEqual([MINE, text]);
  }
  a.write({ [MERGED]: BY_HAND });
  const { discarded } = await a.ok("resolve", "n", "--merged");
  await a.submit();
  expect([await head(project), discarded.map(a.read)]).toEqual([{ n: BY_HAND }, [MINE]]);
  expect(existsSync(a.path("_conflicts"))).toBe(false);
});

test("lines that only look like markers may stay", async () => {
  const note = (count) => `Summary\n=======\n\nCount: ${count}\n`;
  const [, a, b] = await team({ "n.md": note(5) });
  await b.save({ "n.md": note(6) });
  const [{ merged }] = (await refusal(a.save({ "n.md": note(7) }))).conflicts;
  a.write({ [merged]: note(8) });
  await a.resolve("merged", "n.md");
  expect(a.read("n.md")).toBe(note(8));
});

test("--merged and submit agree on what opens or closes a conflict", async () => {
  const { project, a } = await clashing();
  const text = `${BY_HAND}>>>>>> Six\n>>>>>>> Seven\n>>>>>>>\n`;
  a.write({ [MERGED]: text });
  await a.resolve("merged", "n");
  await a.submit();
  expect(await head(project)).toEqual({ n: text });
});

test("a binary has its real base, and a merge only once somebody has made one", async () => {
  const [project, a, b] = await team({ "a.pdf": binary(0) });
  await b.save({ "a.pdf": binary(1) });
  const [{ base, theirs, merged }] = (await refusal(a.save({ "a.pdf": binary(2) }))).conflicts;
  expect([a.read(base), a.read(theirs), merged]).toEqual([binary(0), binary(1), undefined]);
  expect((await refusal(a.resolve("merged", "a.pdf"))).code).toBe("not-found");
  a.write({ "_conflicts/a.pdf/merged.pdf": binary(3) });
  await a.resolve("merged", "a.pdf");
  await a.submit();
  expect([await head(project), existsSync(a.path("_conflicts"))]).toEqual([{ "a.pdf": binary(3) }, false]);
});

test.for([["--mine"], ["--mine", "--whole"], ["--theirs"], ["--both"]].map((flags) => [flags]))(
  "resolve %s keeps what was edited in _conflicts, and says where",
  async ([flags]) => {
    const { a } = await clashing();
    a.write({ [MERGED]: BY_HAND, "_conflicts/n/theirs": "edited too" });
    const { discarded } = await a.ok("resolve", "n", ...flags);
    expect(discarded.map(a.read)).toEqual(expect.arrayContaining([BY_HAND, "edited too"]));
    expect(discarded.map(a.read)).not.toContain(TEXT);
    expect(existsSync(a.path("_conflicts"))).toBe(false);
  },
);

test("a hand merge outlasts syncs, the loss of its neighbours and the next conflict", async () => {
  const { a, b } = await clashing();
  a.write({ [MERGED]: BY_HAND, "_conflicts/n/theirs": null });
  await b.save({ n: THEIRS.replace("their one", "later") });
  await refusal(a.sync());
  expect([a.read(MERGED), a.read("_conflicts/n/theirs")]).toEqual([BY_HAND, THEIRS]);
  await a.resolve("merged", "n");
  // An editor that still has it open saves it again.
  a.write({ [MERGED]: "saved late" });
  await refusal(a.submit());
  expect(a.read(MERGED)).toContain("later");
  await a.resolve("theirs", "n");
  expect(readdirSync(a.path("_conflicts/n")).map((name) => a.read(`_conflicts/n/${name}`))).toEqual([
    "saved late",
  ]);
});

test.runIf(process.platform === "linux")(
  "a conflict stays open while a program writes to the file",
  async () => {
    const { a } = await clashing();
    a.write({ [MERGED]: BY_HAND });
    const descriptor = openSync(a.path("n"), "a");
    const reply = await a.json("resolve", "n", "--merged").finally(() => closeSync(descriptor));
    expect([reply.exit, a.read("n"), paths((await a.status()).conflicts)]).toEqual([1, MINE, ["n"]]);
    await a.resolve("merged", "n");
    expect(a.read("n")).toBe(BY_HAND);
  },
);

const POINTS = ["sync:journalled", "sync:file-swapped", ...crashPoints("resolve:"), "sync:state-saved"];

test.for(
  POINTS.flatMap((point) => ["mine", "merged"].flatMap((way) => ["n", "m"].map((to) => [way, point, to]))),
)("resolve --%s, killed at %s, is finished under the name %s", async ([way, point, to]) => {
  const { project, a } = await clashing(to === "n" ? undefined : { n: null, m: THEIRS });
  a.write({ [MERGED]: BY_HAND });
  const killed = await a.user.run(["resolve", "n", `--${way}`], { cwd: a.dir, env: crashAt(point) });
  expect(killed.signal).toBe("SIGKILL");
  await a.submit();
  const [result, other] = way === "mine" ? [MINE_WINS, BY_HAND] : [BY_HAND, MINE];
  expect([await head(project), existsSync(a.path("_conflicts"))]).toEqual([{ [to]: result }, false]);
  expect(await a.sh("find .git/cairn/discarded -type f -exec cat {} +")).toBe(other);
});

test.for(["n", "m"])("an edit of %s after a killed resolve keeps the conflict open", async (edited) => {
  const { a } = await clashing({ n: null, m: THEIRS });
  await a.user.run(["resolve", "n", "--mine"], { cwd: a.dir, env: crashAt("sync:journalled") });
  a.append(edited, "later\n");
  const before = a.files();
  expect(paths((await a.status()).conflicts)).toEqual(["n"]);
  expect([a.read("n"), a.read(edited)]).toEqual([before.n, before[edited]]);
});

test("--both names each copy after its writer", async () => {
  const [project, first, ...others] = await team({ "a.pdf": binary(0) }, 4);
  await first.save({ "a.pdf": binary("first") });
  for (const [index, other] of others.entries()) {
    await refusal(other.save({ "a.pdf": binary(index + 1) }));
    await other.resolve("both", "a.pdf");
  }
  for (const other of others) await other.submit();
  const copies = [1, 2, 3].map((index) => [`a (agent-${index}).pdf`, binary(index)]);
  expect(await head(project)).toEqual({ "a.pdf": binary("first"), ...Object.fromEntries(copies) });
});

test("the copies of two writers of one name are never mixed", async () => {
  const [project, first] = await team({ "n.md": "- one\n" }, 1);
  const twins = [await desk(project, "twin"), await desk(project, "twin")];
  await first.save({ "n.md": "- first\n" });
  for (const [index, twin] of twins.entries()) {
    await refusal(twin.save({ "n.md": `- twin ${index}\n` }));
    await twin.resolve("both", "n.md");
  }
  await twins[0].submit();
  expect(paths((await refusal(twins[1].submit())).conflicts)).toEqual(["n (twin).md"]);
});

test("a conflict that version 0.1 left open has clashes, and is settled like any other", async () => {
  const { project, a, conflicts } = await clashing(
    { n: THEIRS, "new.md": "- a\n" },
    { n: MINE, "new.md": "Prose.\n" },
  );
  const state = JSON.parse(a.read(".git/cairn/state.json"));
  state.conflicts = state.conflicts.map(({ path, reason, theirs }) => ({ path, reason, theirs }));
  a.write({ ".git/cairn/state.json": JSON.stringify(state), [MERGED]: BY_HAND });
  const listed = (await a.status()).conflicts;
  expect(listed).toMatchObject([
    conflicts[0],
    { path: "new.md", clashes: [{ theirs: "- a\n", mine: "Prose.\n" }] },
  ]);
  const { discarded } = await a.resolve("mine", "");
  await a.submit();
  expect(await head(project)).toEqual({ n: MINE_WINS, "new.md": "Prose.\n" });
  expect(discarded.map(a.read)).toContain(BY_HAND);
});
