import { FLUSH, malformed, readSection, section, sideBand } from "../../git/pkt-line.ts";
import { MAIN, NO_COMMIT } from "../../git/refs.ts";
import type { Grant } from "../../model/access.ts";
import { contractError } from "../../model/contract.ts";
import { CairnError } from "../../model/errors.ts";
import { withoutTokens } from "../../model/secrets.ts";
import { ByteReader } from "../../system/byte-reader.ts";
import { push } from "../accept/push.ts";
import type { Project } from "../project.ts";

/** A refusal goes in the report of a successful reply, since Git hides the body of any other. */
export async function answerPush(
  project: Project,
  grant: Grant,
  body: AsyncIterable<Buffer>,
): Promise<Buffer> {
  const reader = new ByteReader(body);
  const lines = (await readSection(reader, 10_000)).filter((line) => !line.startsWith("shallow "));
  const commands = lines.map((line) => {
    const [, from, to, ref] = /^([0-9a-f]{40}) ([0-9a-f]{40}) ([^\0\n]{1,1000})(\0|$)/.exec(line) ?? [];
    if (!from || !to || !ref) throw malformed("a push command cannot be read");
    return { from, to, ref };
  });
  // Git probes with an empty request before a large push.
  const [command] = commands;
  if (!command) return Buffer.alloc(0);

  let refusal: CairnError | undefined;
  try {
    if (commands.length > 1 || command.ref !== MAIN || command.to === NO_COMMIT) {
      const detail = "a project has one branch, main, and no tags";
      throw contractError([{ path: "", rule: "history", detail }], "Run `git push origin HEAD:main`.");
    }
    await push(project, {
      grant,
      from: command.from === NO_COMMIT ? null : command.from,
      to: command.to,
      pack: reader.rest(),
    });
  } catch (error) {
    refusal = CairnError.from(error);
    // After an outage it may have landed, so that is no refusal.
    if (refusal.code === "failed" || (refusal === error && refusal.status === 503)) throw error;
    if (refusal.status >= 500) project.cell.log.error({ err: error }, "push failed");
  }
  // Git reads the reply only once it has sent everything.
  for await (const _unread of reader.rest());
  const report = section([
    "unpack ok",
    ...commands.map(({ ref }) => (refusal ? `ng ${ref} ${withoutTokens(reason(refusal))}` : `ok ${ref}`)),
  ]);
  if (!lines[0]?.includes("side-band-64k")) return report;
  const explanation = Buffer.from(refusal ? withoutTokens(`${refusal.message}\n${refusal.hint}\n`) : "");
  return Buffer.concat([sideBand(2, explanation), sideBand(1, report), FLUSH]);
}

/** One line of JSON, which `git push --porcelain` hands to programs intact. */
function reason({ code, head, violations }: CairnError): string {
  return JSON.stringify({
    code,
    head,
    violations: violations?.slice(0, 5).map(({ path, rule }) => ({ path, rule })),
  });
}
