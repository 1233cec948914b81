import { createCipheriv, hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Dice } from "../dice.ts";
import { type Attempt, type LargeVersion, largeVersionOf } from "../history.ts";
import { type Actor, type Run, unlessCollected } from "../run.ts";
import { checkOut } from "./cli-writer.ts";

const MIB = 1024 ** 2;
const FOLDER = "large";
const TURNS = 25;
const EVERY = 4000;
/** A file that has grown past this is cut, so that the last edits of a long run cost what the first did. */
const MAX_BYTES = 6 * MIB;
const MAX_EDIT_BYTES = 200_000;

/** One actor's file, and the edits that it makes. A `.txt` starts just under the limit for text, and soon passes it. */
class EditedFile {
  private bytes: Buffer;
  private readonly dice: Dice;
  readonly path: string;

  constructor(path: string, dice: Dice) {
    Object.assign(this, { path, dice });
    const isText = path.endsWith(".txt");
    this.bytes = isText ? this.noise(4.9 * MIB) : Buffer.concat([Buffer.of(0), this.noise(3 * MIB)]);
  }

  /** An insertion, an append, an overwritten stretch or a cut. Each version is noted before anyone can see it. */
  edit({ history }: Run): { bytes: Buffer; large: LargeVersion } {
    const { bytes, dice } = this;
    const [at, added] = [
      1 + dice.below(bytes.length - MAX_EDIT_BYTES),
      this.noise(16 + dice.below(MAX_EDIT_BYTES - 16)),
    ];
    const edits = [
      [bytes.subarray(0, at), added, bytes.subarray(at)],
      [bytes, added],
      [bytes.subarray(0, at), added, bytes.subarray(at + added.length)],
      [bytes.subarray(0, at), bytes.subarray(at + (added.length >> 2))],
    ];
    this.bytes = Buffer.concat(edits.at(bytes.length > MAX_BYTES ? -1 : dice.below(edits.length)));
    const large = largeVersionOf(this.path, this.bytes, at);
    history.largeHashes.add(large.sha256);
    return { bytes: this.bytes, large };
  }

  private noise(length: number): Buffer {
    const key = hash("md5", `${this.dice.below(2 ** 32)}`, "buffer");
    const bytes = createCipheriv("aes-128-ctr", key, key).update(Buffer.alloc(Math.floor(length)));
    if (!this.path.endsWith(".txt")) return bytes;
    return Buffer.from(bytes.toString("hex", 0, bytes.length >> 1).replace(/.(.{63})/g, "$1\n"));
  }
}

/** Saves through the SDK. An upload that waits longer than the grace period is collected, and its change refused. */
const sdkEditor =
  (extension: string): Actor =>
  async (run, { name, dice }) => {
    run.awaited.add(name);
    const project = run.client(await run.tokenFor(name, dice), dice);
    const file = new EditedFile(`${FOLDER}/${name}.${extension}`, dice);
    for (let turn = 0; !run.isOver; turn++) {
      const { bytes, large } = file.edit(run);
      const attempt: Attempt = { id: `${name}-${turn}`, door: "api", logs: [], large, outcome: "refused" };
      try {
        const write = () => project.write(file.path, bytes, { message: attempt.id, overwrite: true });
        run.history.record({ ...attempt, outcome: "acknowledged", seq: (await run.amongOthers(write)).seq });
        run.history.count("large edits");
        if (turn >= 2) run.awaited.delete(name);
      } catch (error) {
        unlessCollected(error);
        run.history.record(attempt);
      }
      await run.pace(TURNS, EVERY);
    }
  };

/** Saves from a checkout in which every file is real. Whatever arrives there must be a version that somebody wrote. */
const cliEditor =
  (extension: string): Actor =>
  async (run, { name, dice }) => {
    run.awaited.add(name);
    const { cwd, submit } = await checkOut(run, { name, dice }, "--download");
    const file = new EditedFile(`${FOLDER}/${name}.${extension}`, dice);
    for (let turn = 0; !run.isOver; turn++) {
      const id = `${name}-${turn}`;
      const { bytes, large } = file.edit(run);
      mkdirSync(join(cwd, FOLDER), { recursive: true });
      writeFileSync(join(cwd, file.path), bytes);
      run.history.record({
        id,
        door: "cli",
        logs: [],
        large,
        outcome: "acknowledged",
        ...(await submit(id)),
      });
      run.history.count("large edits");
      for (const other of readdirSync(join(cwd, FOLDER))) {
        if (!run.history.largeHashes.has(hash("sha256", readFileSync(join(cwd, FOLDER, other)))))
          throw new Error(`nobody wrote the ${other} of its checkout`);
      }
      if (turn >= 2) run.awaited.delete(name);
      await run.pace(TURNS, EVERY);
    }
  };

export const LARGE_EDITORS = {
  "sdk-binary": sdkEditor("bin"),
  "sdk-text": sdkEditor("txt"),
  "cli-binary": cliEditor("bin"),
  "cli-text": cliEditor("txt"),
};
