import { createHmac, timingSafeEqual } from "node:crypto";
import type { SigningKeys } from "../../api/credential.ts";
import type { Link } from "../../api/lfs.ts";
import { CairnError } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Cell } from "../cell.ts";

/** One operation on one large file. */
export interface Transfer extends Pointer {
  operation: "upload" | "download";
  projectId: string;
  /** False keeps it from going straight to the object store. */
  direct?: boolean;
}

/** Short-lived signed addresses, which need no other credential. A transfer that has begun may outlast its link. */
export class Links {
  constructor(
    private readonly cell: Cell,
    private readonly keys: SigningKeys,
    private readonly lifeSeconds: number,
  ) {}

  /** Leads straight to the object store where that can be trusted with the transfer, and otherwise to this service. */
  async sign(origin: string, transfer: Transfer): Promise<Link> {
    const { operation, projectId, oid, size, direct = true } = transfer;
    const link =
      direct && (await this.cell.largeFiles.directLink(operation, projectId, transfer, this.lifeSeconds));
    if (link) return link;
    const { id, secret } = await this.keys.current();
    const expires = Math.ceil(Date.now() / 1000) + this.lifeSeconds;
    const signature = `${id}.${digest(secret, transfer, expires).toString("hex")}`;
    const href = `${origin}/objects/${projectId}/${oid}?size=${size}&expires=${expires}&signature=${signature}`;
    return { href, expires_in: this.lifeSeconds };
  }

  async verify(transfer: Transfer, expires: number, signature: string): Promise<void> {
    const [, id, hex = ""] = /^(\d{1,15})\.([0-9a-f]{64})$/.exec(signature) ?? [];
    const secret = await this.keys.find(Number(id));
    if (
      secret &&
      timingSafeEqual(Buffer.from(hex, "hex"), digest(secret, transfer, expires)) &&
      expires * 1000 > Date.now()
    )
      return;
    throw new CairnError("forbidden", "The link has expired or is not valid.", {
      hint: "Ask the batch API for a new one.",
    });
  }
}

function digest(secret: Uint8Array, { operation, projectId, oid, size }: Transfer, expires: number): Buffer {
  return createHmac("sha256", secret)
    .update(JSON.stringify(["link", operation, projectId, oid, size, expires]))
    .digest();
}
