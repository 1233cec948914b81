import type { ObjectType } from "../model/update.ts";
import type { ByteReader } from "../system/byte-reader.ts";
import { ResidentGit } from "./resident.ts";
import type { GitPlace } from "./run.ts";

export interface ObjectInfo {
  type: ObjectType;
  size: number;
}

export class MissingObject extends Error {}

/** Reads objects through one `git cat-file`. */
export class ObjectReader {
  private readonly git: ResidentGit;

  constructor(place: GitPlace) {
    this.git = new ResidentGit(place, ["cat-file", "--batch-command"]);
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

  retire(): Promise<void> {
    return this.git.retire();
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
