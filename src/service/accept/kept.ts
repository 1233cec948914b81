import { expand, MAX_KEPT_BYTES } from "../../merge/diff/shortened.ts";
import { CairnError } from "../../model/errors.ts";
import type { Project } from "../project.ts";
import { ProjectView } from "../read/view.ts";
import { contentOf, type ReceivedChangeSet, type ReceivedFile } from "./received.ts";

const HINT = "Send the whole content, without `keeps`.";

export function refuseTooMuchKept({ files, propose }: ReceivedChangeSet): void {
  const bytes = files.reduce((total, { keeps }) => total + (keeps ? keeps.start + keeps.end : 0), 0);
  if (bytes > 0 && propose) throw new CairnError("invalid", "A proposal takes no `keeps`.", { hint: HINT });
  if (bytes > MAX_KEPT_BYTES)
    throw new CairnError("invalid", `One change can keep ${MAX_KEPT_BYTES / 1024 ** 2} MiB.`, { hint: HINT });
}

/** The whole content of a file of which only the middle was sent. */
export async function withKept(
  project: Project,
  file: ReceivedFile,
  { base }: ReceivedChangeSet,
): Promise<Buffer> {
  const { path, keeps, base: seq = base } = file;
  const head = await project.head();
  const view = seq !== undefined && seq <= head.seq ? new ProjectView({ project }, head, seq) : undefined;
  const version = await view?.file(path);
  const before = version && (await view?.read(version.oid));
  const whole = before && keeps && expand(before, keeps, contentOf(file) as Buffer, keeps.blob);
  if (whole) return whole;
  throw new CairnError(
    "invalid",
    `What ${JSON.stringify(path)} keeps of its base does not give the blob that it names.`,
    {
      hint: HINT,
    },
  );
}
