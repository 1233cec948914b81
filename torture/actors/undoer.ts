import type { Attempt } from "../history.ts";
import type { Actor } from "../run.ts";

/** Adds a line to the log that everyone writes to, and takes it back once others have added theirs. */
export const undoer: Actor = async (run, { name, dice }) => {
  run.awaited.add(name);
  const { history } = run;
  const project = run.client(await run.tokenFor(name, dice), dice);
  for (let turn = 0; !run.isOver; turn++) {
    const [id, path] = [`${name}-${turn}`, history.sharedLog];
    const change = { message: id, files: [{ path, append: `${id}\n` }] };
    const { seq } = await run.amongOthers(() => project.commit(change, { id }));
    const attempt: Attempt = { id, door: "api", logs: [path], outcome: "acknowledged" };
    history.record({ ...attempt, seq, isTemporary: true });
    await run.pace(50, 500);
    const undone = await run.amongOthers(() => project.undo({ seq, message: `${id}-undo` }));
    history.record({ ...attempt, id: `${id}-undo`, undoes: id, seq: undone.seq });
    history.count("undone lines");
    run.awaited.delete(name);
  }
};
