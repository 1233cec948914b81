import { pathViolation } from "../../../model/paths.ts";
import { sameVersion } from "../../../model/version.ts";
import { statInside } from "../../folder/disk.ts";
import type { Checkout } from "../checkout.ts";
import { looksDamaged } from "../recovery/damage.ts";
import { Workspace } from "../state/workspace.ts";

/** A larger file takes longer to read than `status` takes to look at its time. */
const MAX_READ_BYTES = 4 * 1024 ** 2;

/** Whether one path has no edit, without a look at any other. After false, only `status` can tell. */
export async function isUntouched(checkout: Checkout, path: string): Promise<boolean> {
  if (pathViolation(path) || (statInside(checkout.dir, path)?.size ?? 0) > MAX_READ_BYTES) return false;
  const workspace = new Workspace(checkout.dir, () => checkout.project);
  if (looksDamaged(workspace)) return false;
  const mine = await workspace.read(path);
  return typeof mine !== "string" && sameVersion(mine?.version, workspace.baseOf(path));
}
