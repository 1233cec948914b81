import { expect } from "vitest";
import { button } from "./support.ts";

export const urlOf = (project, path, query = "") =>
  `/p/${project.name}/files/${path.split("/").map(encodeURIComponent).join("/")}${query}`;

export const eventually = (read) => expect.poll(read, { timeout: 30_000 });
export const press = (page, name) => button(page, name).click();
export const follow = (page, name) =>
  page.locator(".pane").getByRole("link", { name, exact: true }).first().click();
export const see = (page, text) => page.locator(".pane, dialog, .toasts").getByText(text).first().waitFor();
export const pathsOf = async (project) =>
  (await project.list("", { recursive: true })).entries
    .map(({ path }) => path)
    .filter((path) => path !== ".gitattributes");

/** Drags the mouse over the `nth` place of `words` inside `scope`, where they lie in one piece of text. */
export async function selectWords(scope, words, nth = 0) {
  await scope.getByText(words).first().waitFor();
  const { left, right, y } = await scope.evaluate(
    (root, [words, nth]) => {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      const places = [];
      while (walker.nextNode())
        for (const { index } of walker.currentNode.data.matchAll(words))
          places.push([walker.currentNode, index]);
      const [node, index] = places[nth];
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + words.length);
      const { left, right, top, height } = range.getBoundingClientRect();
      return { left, right, y: top + height / 2 };
    },
    [words, nth],
  );
  const { mouse } = scope.page();
  await mouse.move(left + 1, y);
  await mouse.down();
  await mouse.move(right - 1, y);
  await mouse.up();
}
