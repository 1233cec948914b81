import { expect, test } from "vitest";
import { matchGlobs } from "./glob.ts";
import { ineffectiveGlob, upgradeGlobs } from "./glob-lists.ts";

test.each([
  [["legal"], ["legal", "legal/a.md", "Legal/x/.y"], ["legalese", "x/legal/a"]],
  [["/legal/", "./hr"], ["legal/a", "hr/b/c"], ["a"]],
  [["**/legal"], ["legal/a", "x/y/legal/a/b"], ["x/illegal/a"]],
  [["clients/*/notes"], ["clients/a/notes/b/c"], ["clients/a/b"]],
  [["{legal,*.pdf}"], ["legal/a/b", "a.PDF"], ["a.pdf/b", "x/a.pdf"]],
  [["{a/*,b/c}"], ["a/x", "b/c/d"], ["a/x/y"]],
  [
    ["*", "notes/*"],
    ["a", "notes/a"],
    ["x/a", "notes/a/b"],
  ],
  [["deal-*/"], ["deal-1/a/b"], ["deal/a"]],
  [
    ["!legal/**", "**"],
    ["a", "x/legal/a"],
    ["legal/a", "LEGAL/a/b"],
  ],
  [["!legal"], ["a"], ["legal/a"]],
  [["notes", "!**/*.pdf"], ["notes/a.md"], ["notes/x/a.pdf", "a.md"]],
  [
    ["\\!inbox", "[old] drafts (1)"],
    ["!inbox/a", "[old] drafts (1)/a"],
    ["inbox/a", "a"],
  ],
  [["Verträge".normalize("NFD"), "Straße"], ["verträge/a", "Straße/a"], ["vertrage/a"]],
  [[], [], ["a"]],
])("%j", (globs, inside, outside) => {
  expect([...inside, ...outside].filter(matchGlobs(globs))).toEqual(inside);
  expect(ineffectiveGlob(globs)).toBeUndefined();
});

test.each([
  [["!"]],
  [[" "]],
  [["."]],
  [["../legal"]],
  [["a//b"]],
  [["legal\\drafts"]],
  [["{a,b"]],
  [["_parsed/**"]],
  [[".git/hooks"]],
  [["!**"]],
  [["notes", "!secret"]],
  [["notes", "!*.pdf"]],
  [["**", "!legal", "legal/public"]],
])("%j can never apply", (globs) => {
  expect(ineffectiveGlob(globs)).toContain("can never apply");
});

test("a stored ! excludes where it can, and otherwise stays part of a name", () => {
  expect(upgradeGlobs(["**", "!legal/**"])).toEqual(["**", "!legal/**"]);
  for (const stored of [["!inbox"], ["notes", "!inbox/**"]])
    expect(["!inbox/a", "legal/a"].filter(matchGlobs(upgradeGlobs(stored)))).toEqual(["!inbox/a"]);
});

test("exclusions joined by commas are refused, and a comma in a name is not", () => {
  for (const glob of ["!legal,!hr", "!legal,hr", "**,!legal"])
    expect(ineffectiveGlob([glob])).toContain("not a list");
  for (const glob of ["Lee, Ann", "!{legal,hr}", "!Lee\\, Ann"])
    expect(ineffectiveGlob([glob])).toBeUndefined();
  expect(["Lee, Ann/a", "b"].filter(matchGlobs(["!Lee\\, Ann"]))).toEqual(["b"]);
});
