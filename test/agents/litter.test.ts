import { expect, test } from "vitest";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();

test("worktrees and a sandbox's empty files are left out, and their like with content are saved", async () => {
  const folder = await server.admin.checkout(await server.project({ "a.md": "A\n" }));
  await folder.git("worktree", "add", "--quiet", "side");
  const empty = { ".bashrc": "", ".claude/agents": "", ".gitignore": "", "sub/.mcp.json": "" };
  const { paths, skipped } = await folder.save({
    ...empty,
    ".profile": "x\n",
    "kept/.gitignore": "",
    "empty.md": "",
  });
  expect(paths).toEqual([".profile", "empty.md", "kept/.gitignore"]);
  expect(skipped.map(({ path }) => path)).toEqual([
    ".bashrc",
    ".claude/agents",
    ".gitignore",
    "side",
    "sub/.mcp.json",
  ]);
});

test.each([".gitignore", ".vscode/extensions.json"])(
  "a colleague's %s takes a placeholder's place",
  async (path) => {
    const project = await server.project({ "a.md": "A\n" });
    const folder = await server.admin.checkout(project);
    folder.write({ [path.split("/")[0]]: "" });
    await project.commit({ message: "Theirs", files: [{ path, text: "{}\n" }] });
    await folder.ok("sync");
    expect(folder.read(path)).toBe("{}\n");
  },
);
