import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { CairnError } from "../../../model/errors.ts";
import { Presence } from "../../../system/presence.ts";
import { ownFolder } from "./state.ts";

const PATIENCE_MS = 30 * 60_000;

export function turnsFolder(root: string): string {
  return join(ownFolder(root), "turns");
}

/**
 * Waits for a turn, and returns the way to end it. Each contender leaves a mark, and has the turn when it
 * finds no other live one. A dead process's mark is simply removed, so a kill never blocks anyone.
 */
export async function takeTurn(root: string): Promise<() => void> {
  const dir = turnsFolder(root);
  mkdirSync(dir, { recursive: true });
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
    const presence = new Presence(dir);
    let hasTurn = false;
    try {
      hasTurn = await presence.isAlone();
      if (hasTurn) return () => presence.leave();
    } finally {
      if (!hasTurn) presence.leave();
    }
    await new Promise((resolve) => setTimeout(resolve, 5 + Math.random() * 40));
  }
  throw new CairnError(
    "unavailable",
    "Another cairn command has been running in this checkout for half an hour.",
    {
      hint: "Let it finish, or end it, then try again.",
    },
  );
}
