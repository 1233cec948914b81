import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { Cluster, Node } from "../support/cluster.ts";
import { calls, ScriptedModel } from "../support/model.ts";
import { lacks } from "../support/needs.ts";
import { eventually, Postgres } from "../support/services.ts";
import { newWiki, page, put } from "./pages.ts";

test.skipIf(lacks("postgres"))("evidence, and the curator's source, may lie in another cell", async () => {
  const postgres = await new Postgres().start();
  const cluster = await Cluster.start(await postgres.newDatabase());
  onTestFinished(() => cluster.remove().then(() => postgres.remove()));
  const [files] = await cluster.addCell("files", 1, { "cell-capacity": 1 });
  const source = await eventually(() => cluster.front.project({ "a.txt": "One" }));
  await cluster.addCell("wikis", 1);
  const wiki = await eventually(() => newWiki(cluster.front));
  const citing = (path) => ({ "a.md": page("A", `[cite: ${source.name}@1:${path}]`) });

  await expect(put(wiki, citing("b.txt"))).rejects.toMatchObject({ violations: [{ rule: "evidence" }] });
  await put(wiki, citing("a.txt"));
  await put(source, { "a.txt": "Two" });
  expect((await wiki.wiki.report()).stale).toMatchObject([{ path: "a.txt", standing: "changed" }]);
  await wiki.wiki.addSource(source.name);
  expect(await wiki.wiki.sources()).toMatchObject([{ cursor: { step: 0, seq: 0 } }]);

  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  model.script(calls("finish", { summary: "Nothing" }));
  const curator = new Node(cluster.front.sandbox, { db: cluster.db, role: "curator" });
  cluster.nodes.push(curator);
  await curator.start(model.env());
  await eventually(async () => expect(await wiki.wiki.sources()).toMatchObject([{ cursor: { seq: 2 } }]));
  const { results } = await source.ask({ question: "About", with: [wiki.name] });
  expect(results).toMatchObject([{ path: `_knowledge/${wiki.name}/a.md` }]);

  // While that cell is down, pages can still be read and edited, and only the report has to wait.
  await files.stop("SIGKILL");
  await put(wiki, { "a.md": `${citing("a.txt")["a.md"]}More.` });
  expect((await wiki.wiki.page("a")).citations).toMatchObject([{ standing: "unknown" }]);
  const hasty = connect({ url: cluster.front.url, token: cluster.front.adminToken, retrySeconds: 0 });
  await expect(hasty.project(wiki.name).wiki.report()).rejects.toMatchObject({ code: "unavailable" });
  await (await cluster.front.admin.checkout(wiki)).ok("sync");
});
