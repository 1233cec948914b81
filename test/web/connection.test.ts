import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { urlOf } from "./files-support.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

describe.skipIf(lacks("chromium"))("a lost connection", () => {
  const app = useWebApp();

  test("every screen says so, keeps what was typed, and recovers alone", async () => {
    const project = await app.server.project({ "memo.md": "The rent is 900.\n", "old/plan.md": "A plan\n" });
    const home = `/p/${project.name}`;
    const pages = await Promise.all(
      [urlOf(project, ""), home, `${home}/search?mode=grep`, `${home}/settings/rules`, "/account"].map(
        (path) => app.open(path),
      ),
    );
    const [files, change, search, rules, account] = pages;
    await files.getByRole("treeitem", { name: "old" }).waitFor();
    await change.locator(".when").waitFor();
    await search.getByRole("searchbox").fill("rent");
    await rules.getByLabel("Most files").fill("1234");
    await account.getByText("Admin of every project").waitFor();

    await app.server.stop();
    await files.getByRole("treeitem", { name: "old" }).click();
    await change.locator(".when").click();
    await button(search, "Search").click();
    await account.getByRole("link", { name: "All projects" }).last().click();
    for (const page of pages) {
      await page.getByText("The connection is lost.").waitFor();
      expect(await page.locator("main").innerText()).not.toMatch(/no such|Nothing (is here|matches)|http/i);
    }
    await expectPresentable(rules);

    await app.server.start();
    await files.locator(".pane").getByRole("link", { name: "plan.md" }).waitFor();
    await change.locator("ins", { hasText: "A plan" }).waitFor();
    await search.getByText("The rent is 900.").waitFor();
    for (const page of pages) await page.getByText("The connection is lost.").waitFor({ state: "hidden" });
    await button(rules, "Save rules").click();
    await expect.poll(async () => (await project.contract()).maxFiles).toBe(1234);
  });

  test("a proxy that answers for a server that is away counts the same", async () => {
    const project = await app.server.project({ "memo.md": "The rent is 900.\n" });
    const page = await app.open(urlOf(project, ""));
    await page.getByRole("treeitem", { name: "memo.md" }).waitFor();
    await page.route("**/api/**", (route) => route.fulfill({ status: 502, body: "Bad Gateway" }));
    await page.getByRole("treeitem", { name: "memo.md" }).click();
    await page.getByText("The connection is lost.").waitFor();
    await page.unrouteAll();
    await page.getByText("The rent is 900.").waitFor();
  });
});
