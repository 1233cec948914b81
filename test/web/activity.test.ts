import { describe, expect, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { lacks } from "../support/needs.ts";
import { textOf } from "../support/server.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

const memo = (rent, end = "March") =>
  `The rent is ${rent} euros a month.\n\nParking is free.\n\nIt ends in ${end}.\n`;
const write = (project, message, path, text, run) =>
  project.commit({ message, run, files: [{ path, text, overwrite: true }] });

describe.skipIf(lacks("chromium"))("activity", () => {
  const app = useWebApp();

  /** A project whose first change its owner has seen, and an agent in it. */
  async function start() {
    const project = await app.server.project({ "memo.md": memo(900) });
    await project.moveCursor(1);
    const agent = (await app.server.agent(project, "analyst")).sdk.project(project.name);
    return { project, agent, home: `/p/${project.name}` };
  }
  const news = (page) => page.locator("section", { hasText: "Since your last visit" });

  test("opens on what is new, word by word, and the next visit starts where this one ended", async () => {
    const { project, agent, home } = await start();
    await write(agent, "Raise the rent", "memo.md", memo(950), "review");
    const page = await app.open(home);
    expect(await news(page).locator("del").innerText()).toBe("900");
    expect(await news(page).locator("ins").innerText()).toBe("950");
    await expectPresentable(page);

    await write(agent, "List the sources", "sources.md", "The lease\n", "review");
    await write(project, "Ask about parking", "questions.md", "Is it free?\n");
    await page.getByText("3 new changes").waitFor();
    const groups = await news(page).locator("article").allInnerTexts();
    expect(groups).toEqual([
      expect.stringContaining("Ask about parking"),
      expect.stringMatching(/analyst.*run review.*List the sources.*Raise the rent/s),
    ]);
    await page.getByRole("link", { name: "analyst 2 changes" }).waitFor();

    await expect.poll(() => project.cursor(), { timeout: 30_000 }).toBe(4);
    await page.reload();
    await page.getByText("3 new changes").waitFor();
    await (await app.open(home)).getByText("You are up to date").waitFor();
    await button(page, "Mark as seen").click();
    await page.getByText("You are up to date").waitFor();
  });

  test("an undo of a run is previewed, again if the run goes on, and keeps others' edits", async () => {
    const { project, agent, home } = await start();
    await write(agent, "Raise the rent", "memo.md", memo(950), "review");
    await write(project, "Correct the month", "memo.md", memo(950, "May"));
    const page = await app.open(home);
    await button(page, "Undo run").click();
    const dialog = page.getByRole("dialog");
    expect(await dialog.locator("ins").innerText()).toBe("900");
    await expectPresentable(page);

    await write(agent, "List the sources", "sources.md", "The lease\n", "review");
    await button(dialog, "Undo run").click();
    await dialog.getByText("sources.md").waitFor();
    await dialog.getByText("2 changes").waitFor();
    expect((await project.state()).seq).toBe(4);
    await button(dialog, "Undo run").click();
    await page.getByText("Undone.").waitFor();
    expect(await textOf(project, "memo.md")).toBe(memo(900, "May"));
    expect((await project.list()).entries).toHaveLength(1);
  });

  test("a conflict names the later change, which can be undone first, by keyboard", async () => {
    const { project, agent, home } = await start();
    await write(agent, "Raise the rent", "memo.md", memo(950));
    await write(project, "Agree a figure", "memo.md", memo(925));
    await write(project, "Correct the month", "memo.md", memo(925, "May"));
    const page = await app.open(home);
    await button(page, "Undo change 2").press("Enter");
    const dialog = page.getByRole("dialog");
    await dialog.getByText("Agree a figure").waitFor();
    await dialog.locator("q", { hasText: "925" }).waitFor();
    expect(await dialog.getByText("Correct the month").count()).toBe(0);
    expect(await button(dialog, "Undo change").isDisabled()).toBe(true);
    await expectPresentable(page);
    await page.keyboard.press("Escape");
    await expect.poll(() => page.locator(":focus").getAttribute("aria-label")).toBe("Undo change 2");
    await page.keyboard.press("Enter");
    await dialog.getByRole("link", { name: "See change 3" }).press("Enter");
    await page.locator("ins", { hasText: "925" }).waitFor();
    await expectPresentable(page);
    await button(page, "Undo").press("Enter");
    await button(dialog, "Undo change").click();
    await page.getByText("Undone.").waitFor();
    expect(await textOf(project, "memo.md")).toBe(memo(950, "May"));
  });

  test("a document is compared by its text, and an image by before and after", async () => {
    const { project, home } = await start();
    const page = await app.open(home);
    for (const [width, month] of [
      [10, "March"],
      [20, "May"],
    ]) {
      const files = [
        await project.upload("plan.png", await page.screenshot({ clip: { x: 0, y: 0, width, height: 10 } })),
        await project.upload("lease.pdf", makePdf([`The lease ends in ${month} 2031.`])),
      ];
      await project.commit({ message: "Scan", files: files.map((file) => ({ ...file, overwrite: true })) });
    }
    await page.goto(`${home}/changes/3`);
    expect(await page.locator("ins").innerText({ timeout: 90_000 })).toBe("May");
    const widthOf = (side) =>
      page
        .getByAltText(`plan.png, ${side}`)
        .evaluate((image) => image.decode().then(() => image.naturalWidth));
    expect([await widthOf("before"), await widthOf("after")]).toEqual([10, 20]);
  });

  test("changes that were never loaded stay unseen, and Back returns to the same place", async () => {
    const { project, agent, home } = await start();
    const append = (_, index) =>
      agent.commit({ message: `Entry ${index}`, files: [{ path: "log.md", append: `${index}\n` }] });
    await Promise.all(Array.from({ length: 210 }, append));
    const page = await app.open(home);
    await button(page, "Show 196 more").click();
    expect(await project.cursor()).toBe(1);
    await button(page, "Show older changes").click();
    await page.getByRole("link", { name: "analyst 210 changes" }).waitFor();
    expect(await page.locator(".change").count()).toBe(211);
    await expect.poll(() => project.cursor()).toBe(211);

    const link = page.locator(".when").nth(205);
    await link.scrollIntoViewIfNeeded();
    const place = await link.boundingBox();
    const address = await link.getAttribute("href");
    await link.click();
    await page.getByText("Files as they were").waitFor();
    await write(agent, "Meanwhile", "memo.md", memo(1));
    await page.goBack();
    await button(page, "Show newer changes").waitFor();
    expect(await page.locator(`.when[href="${address}"]`).boundingBox()).toEqual(place);
  });

  test("a run reads as one diff, which names anyone else's edits in it", async () => {
    const { project, agent, home } = await start();
    await write(agent, "Guess", "memo.md", memo(990), "review");
    await write(project, "Correct the month", "memo.md", memo(990, "May"));
    await write(agent, "Look it up", "memo.md", memo(950, "May"), "review");
    const page = await app.open(home);
    await page.getByRole("link", { name: "See as one" }).click();
    await page.getByText(/memo.md was also edited by/).waitFor();
    await expect.poll(() => page.locator("del, ins").allInnerTexts()).toEqual(["900", "950", "March", "May"]);
  });

  test("on a phone, who and what stay readable", async () => {
    const { project, home } = await start();
    const [name, message] = [
      "checker-of-the-quarterly-reports",
      "Compare the rent with that of last year's lease",
    ];
    const agent = (await app.server.agent(project, name)).sdk.project(project.name);
    for (const rent of [950, 960])
      await write(agent, message, "memo.md", memo(rent), "a-long-name-for-one-review");
    const page = await app.open(home, { viewport: { width: 360, height: 700 } });
    const isWhole = (text) =>
      text.scrollWidth <= text.clientWidth && text.getBoundingClientRect().right <= 360;
    for (const words of [name, message]) {
      const shown = news(page).getByText(words, { exact: true }).first();
      expect(await shown.evaluate(isWhole)).toBe(true);
      expect((await shown.boundingBox()).width).toBeGreaterThan(150);
    }
    const [one, undo] = await Promise.all(
      ["See as one", "Undo run"].map((words) => news(page).getByText(words).boundingBox()),
    );
    expect(one.y).toBe(undo.y);
  });

  test("nothing moves under the pointer", async () => {
    const { agent, home } = await start();
    const page = await app.open(home);
    const undo = button(page, "Undo change 1");
    await undo.hover();
    const place = await undo.boundingBox();
    await write(agent, "Raise the rent", "memo.md", memo(950));
    await button(page, "Show newer changes").waitFor();
    expect(await undo.boundingBox()).toEqual(place);
    await page.mouse.move(0, 0);
    await news(page).getByText("Raise the rent").waitFor();
  });

  test("all of history is filtered by writer, folder and day, and the address keeps the filter", async () => {
    const { project, agent, home } = await start();
    await write(agent, "Read the lease", "legal/lease.md", "x\n");
    await write(agent, "Raise the rent", "memo.md", memo(950));
    await write(project, "Sign it", "legal/lease.md", "y\n");
    const page = await app.open(home, { timezoneId: "UTC" });
    const day = (await project.log()).changes[2].time.slice(0, 10);
    await button(page, "Filter").click();
    await page.getByLabel("Person or agent").fill("analyst");
    await page.getByLabel("Folder or file").fill("legal");
    await page.getByLabel("To", { exact: true }).fill(day);
    await button(page, "Apply").click();
    await page.waitForURL(`${home}?actor=analyst&path=legal&to=${day}`);
    await page.reload();
    await page.getByText("Read the lease").waitFor();
    expect(await page.locator(".change").count()).toBe(1);
    await expectPresentable(page);
    for (const query of ["to=2001-01-01", "path=nowhere", "actor=nobody&from=never"]) {
      await page.goto(`${home}?${query}`);
      await page.getByText("No change matches").waitFor();
    }
  });

  test("users' text stays text", async () => {
    const { agent, home } = await start();
    const markup = "<img src=x id=injected onerror=alert(1)>";
    await write(agent, markup, "odd & <b>.md", `${markup}${"x".repeat(500)}\n`);
    const page = await app.open(home);
    await page.locator("ins", { hasText: markup }).waitFor();
    expect(await page.locator("#injected, main b").count()).toBe(0);
    await expectPresentable(page);
  });

  test("it catches up after the server restarts", async () => {
    const { agent, home } = await start();
    const page = await app.open(home);
    await page.getByText("You are up to date").waitFor();
    await app.server.stop();
    await page.getByText("Reconnecting…").waitFor();
    await app.server.start();
    await write(agent, "Carry on", "memo.md", memo(1));
    await news(page).getByText("Carry on").waitFor();
  });

  test("what is undone offers no undo, until that is undone in turn, and a message alone hides nothing", async () => {
    const { project, agent, home } = await start();
    await write(agent, "Raise the rent", "memo.md", memo(950), "run-0123456789ab");
    await project.undo({ run: "run-0123456789ab" });
    const undone = (page) => page.getByText("Undone", { exact: true });
    const page = await app.open(home);
    for (const url of [`${home}/changes/2`, `${home}?actor=analyst`, home]) {
      await page.goto(url);
      await undone(page).waitFor();
      expect(await page.getByRole("button", { name: /^Undo( run| change 2)?$/ }).count()).toBe(0);
    }
    await project.undo({ seq: 3 });
    await button(page, "Undo run").waitFor();
    await undone(page.locator(".change")).waitFor();
    expect(await button(page, "Undo change 3").count()).toBe(0);

    await write(agent, "Undo change 2: Raise the rent", "other.md", "x\n");
    await button(page, "Undo change 5").waitFor();
    await button(page, "Undo change 2").waitFor();

    await page.goto(`${home}?actor=analyst`);
    await button(page, "Undo change 2").waitFor();
    await project.undo({ seq: 2, message: "The old rent stands" });
    await undone(page).waitFor();
    expect(await button(page, "Undo change 2").count()).toBe(0);
  });

  test("of two agents' runs with one name, only the chosen one is undone", async () => {
    const { project, agent, home } = await start();
    const other = (await app.server.agent(project, "scout")).sdk.project(project.name);
    await write(agent, "Raise the rent", "memo.md", memo(950), "review");
    await write(other, "List the sources", "sources.md", "The lease\n", "review");
    const page = await app.open(home);
    const card = (name) => page.locator("article", { hasText: name });
    await button(card("Raise the rent"), "Undo run").click();
    await page.getByRole("dialog").getByText("1 change", { exact: true }).waitFor();
    await button(page.getByRole("dialog"), "Undo run").click();
    await card("Raise the rent").locator("header").getByText("Undone").waitFor();
    await button(card("List the sources"), "Undo run").waitFor();
    expect([await textOf(project, "memo.md"), await textOf(project, "sources.md")]).toEqual([
      memo(900),
      "The lease\n",
    ]);
  });
});
