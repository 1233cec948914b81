import { expect, onTestFinished, test } from "vitest";
import { MAX_OPEN_PROPOSALS } from "../../model/proposals.ts";
import { openDatabase } from "../../storage/database.ts";
import { Events } from "../events.ts";
import { ProposalStore } from "./store.ts";

test("a full project refuses a new proposal, still revises, and has room once one is closed", async () => {
  const database = await openDatabase(":memory:");
  onTestFinished(() => database.destroy());
  const store = new ProposalStore(database, new Events(database));
  const common = { status: "open", revision: 1, actor: { name: "a" }, run: null, time: "2026-01-31" };
  const proposal = (id, version) => ({ ...common, id, version });
  const stored = Array.from({ length: MAX_OPEN_PROPOSALS - 1 }, (_, index) => proposal(`p${index}`, 1));
  await store.insertCopies("full", stored);

  const last = await store.save("full", proposal("last", 0));
  await expect(store.save("full", proposal("more", 0))).rejects.toMatchObject({
    code: "invalid",
    message: "A project may have 5000 open proposals.",
  });
  expect(await store.save("other", proposal("more", 0))).toMatchObject({ version: 1 });
  const revised = await store.save("full", { ...last, revision: 2 });
  await store.save("full", { ...revised, status: "withdrawn" });
  expect(await store.save("full", proposal("more", 0))).toMatchObject({ version: 1 });
});
