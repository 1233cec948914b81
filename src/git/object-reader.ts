import type { ObjectType } from "../model/version.ts";
import type { ByteReader } from "../system/byte-reader.ts";
import { PersistentGit } from "./persistent-git.ts";
import type { GitContext } from "./run.ts";

export interface ObjectInfo {
  type: ObjectType;
  size: number;
}

export class MissingObject extends Error {}

/** Reads objects through one `git cat-file`. */
export class ObjectReader {
  private readonly git: PersistentGit;

  constructor(context: GitContext) {
    this.git = new PersistentGit(context, ["cat-file", "--batch-command"]);
  }

  async info(oid: string): Promise<ObjectInfo> {
    return found(oid, await this.git.ask([`info ${oid}\n`], readInfo));
  }

  async read(oid: string): Promise<Buffer> {
    const bytes = await this.git.ask([`contents ${oid}\n`], async (replies) => {
      const info = await readInfo(replies);
      return info && (await replies.bytes(info.size + 1)).subarray(0, -1);
    });
    return found(oid, bytes);
  }

  stopReader(): Promise<void> {
    return this.git.stop();
  }
}

async function readInfo(replies: ByteReader): Promise<ObjectInfo | undefined> {
  const [, type, size] = (await replies.line()).split(" ");
  return size === undefined ? undefined : { type: type as ObjectType, size: Number(size) };
}

function found<T>(oid: string, value: T | undefined): T {
  if (value === undefined) throw new MissingObject(`The Git object ${oid} is missing.`);
  return value;
}
