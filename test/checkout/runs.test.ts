import { expect, test } from "vitest";
import { Checkout } from "../../src/client/index.ts";
import { refusal } from "../support/refusal.ts";
import { Desk, useServer } from "./support.ts";

const { server, team, head } = useServer();

/** The same folder, with a new token. */
async function sitAt({ dir }, project, name, limits = {}) {
  const user = await server.agent(project, name, limits);
  return Object.assign(new Desk(user, dir), { checkout: Checkout.open(dir, { cairn: user.sdk }) });
}

const runsOf = async (project) => (await project.changes({ since: 1 })).changes.map(({ run }) => run);

test("each actor who writes from one checkout has a run of its own", async () => {
  const [project, first] = await team({ "old.md": "old\n" }, 1);
  const second = await sitAt(first, project, "second");
  await first.save({ "a.md": "a\n" });
  await second.save({ "b.md": "b\n", "old.md": "new\n" });
  await first.save({ "c.md": "c\n" });
  await second.ok("restore", "old.md", "--at", "1");
  const [one, other] = [(await first.status()).run, (await second.status()).run];
  expect(await runsOf(project)).toEqual([one, other, one, other]);
  await project.undo({ run: one });
  expect(await head(project)).toEqual({ "b.md": "b\n", "old.md": "old\n" });
  expect(first.read(".git/cairn/writers.json")).not.toContain(first.user.token.slice(-12));
});

test("the run goes to whoever writes first, and outlasts that actor's token", async () => {
  const [project, opener] = await team({ "old.md": "old\n" }, 1);
  const { run } = opener.checkout.position();
  const reader = await sitAt(opener, project, "reader", { role: "read" });
  await refusal(reader.save({ "a.md": "a\n" }));
  await (await sitAt(opener, project, "writer")).submit();
  await (await sitAt(opener, project, "writer")).save({ "b.md": "b\n" });
  await opener.checkout.startRun("next");
  await opener.save({ "c.md": "c\n" });
  expect(await runsOf(project)).toEqual([run, run, "next"]);
});
