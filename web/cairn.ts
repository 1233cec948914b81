import { connect } from "../src/client/browser.ts";
import { reconnect } from "./connection.ts";

/** The server that served this page, as whoever is signed in. */
export const cairn = connect({ retrySeconds: 10, onUnreachable: reconnect });

export async function allPages<Page extends { next?: After }, After = string>(
  load: (after?: After) => Promise<Page>,
) {
  const pages = [await load()];
  while (pages.at(-1)?.next) pages.push(await load(pages.at(-1)?.next));
  return pages;
}
