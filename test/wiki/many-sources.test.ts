import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatCitation } from "../../src/knowledge/pages/marks.ts";
import { unlessMissing } from "../../src/system/files.ts";
import { sharedServer } from "../support/shared-server.ts";
import { newWiki, page, put } from "./pages.ts";

const server = sharedServer();

/** The ids of the server's Git processes that read a project. */
function readersOf(id) {
  const { pid } = server.running.child;
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  return children.filter((child) => {
    const read = (name) => unlessMissing(() => readFileSync(`/proc/${child}/${name}`, "utf8")) ?? "";
    return read("cmdline").includes("cat-file") && read("environ").includes(id);
  });
}

test.runIf(process.platform === "linux")(
  "a wiki that cites 40 projects stays open while it is checked",
  async () => {
    const sources = [];
    for (let count = 0; count < 40; count++) sources.push(await server.project({ "a.md": "First" }));
    const wiki = await newWiki(server, {
      "all.md": page(
        "All",
        sources.map(({ name }) => formatCitation({ project: name, seq: 1, path: "a.md" })).join("\n"),
      ),
    });
    await put(sources[7], { "a.md": "Second" });
    // A new process has nothing in its caches, so it must start Git to read the wiki.
    await server.stop();
    await server.start();
    await wiki.wiki.index();
    const { id } = await wiki.state();
    const readers = readersOf(id);
    expect(readers).toHaveLength(1);

    const { stale } = await wiki.wiki.report();
    expect(stale).toMatchObject([{ project: sources[7].name, standing: "changed" }]);
    expect(readersOf(id)).toEqual(readers);
  },
);
