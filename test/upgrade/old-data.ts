import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { makePdf } from "../support/documents.ts";
import { eventually } from "../support/services.ts";
import { page } from "../wiki/pages.ts";

const FOOTAGE = randomBytes(1_500_000);
export const VIDEOS = [FOOTAGE, Buffer.concat([randomBytes(100), FOOTAGE.subarray(5000)])];
export const PLAN = (owner, due) => `# Plan\n\nOwner: ${owner}\n\nScope: all\n\nDue: ${due}\n`;

/** What must read the same before and after an upgrade. A later version may add keys. */
export const QUESTIONS = [
  "projects",
  "ls --project deal",
  "log --project deal",
  "log plan.md --project deal",
  "blame plan.md --project deal",
  "changes --since 0 --project deal",
  "show plan.md --at 1 --project deal",
  "show café.csv --project deal",
  "member list --project deal",
  "webhook list --project deal",
  "source list --project handbook",
  "audit --project deal",
  "log --project trial",
].map((line) => line.split(" "));

/** Fills a server, and leaves a checkout in the middle of its work. Only the server's own command line is used. */
export async function makeData(server, { hookUrl, storage }) {
  const { admin, sandbox } = server;
  const files = {
    "plan.md": PLAN("nobody", "May"),
    "notes.md": "one\ntwo\nthree\n",
    "café.csv": "id,name\r\n1,René\r\n",
    "obsolete.md": "Obsolete\n",
    "video.bin": VIDEOS[0],
    "report.pdf": makePdf(["Revenue was 5,120"]),
  };
  await admin.ok(["create", "deal", "--from", sandbox.folder(files)]);
  const inDeal = (...args) => admin.ok([...args, "--project", "deal"]);
  const { secret } = await inDeal("webhook", "add", hookUrl);
  const member = await inDeal("member", "add", "bo", "--role", "read");
  const agent = await inDeal("token", "create", "--name", "analyst");
  const revoked = await inDeal("token", "create", "--name", "former");
  await admin.ok(["token", "revoke", revoked.id]);
  await inDeal("contract", "set", "compactKeep=1", "maxFiles=77");

  const theirs = await admin.checkout({ name: "deal" });
  await theirs.save({ "video.bin": VIDEOS[1] }, "Cut the video");
  await theirs.save({ "slip.md": "Oops\n" }, "Slip");
  await theirs.ok("undo", "3");
  await inDeal("compact");
  await admin.ok(["fork", "deal", "trial"]);

  const desk = await server.user(agent.token).checkout({ name: "deal" });
  await desk.ok("sync", "--wait-text");
  await theirs.save({ "plan.md": PLAN("Bo", "June") }, "Assign the plan");
  desk.write({ "plan.md": PLAN("Ada", "May") });
  const { code } = await desk.json("submit", "-m", "Take the plan");
  if (code !== "conflict") throw new Error("The checkout was meant to have a conflict.");
  desk.write({ "notes.md": "ONE\ntwo\nthree\n", "new.md": "Unsaved\n", "obsolete.md": null });

  const pages = {
    "revenue.md": page("Revenue", "It was 5,120 [cite: deal@1:report.pdf]. [[Plan]]"),
    "plan.md": page("Plan"),
  };
  await admin.ok(["create", "handbook", "--kind", "knowledge", "--from", sandbox.folder(pages)]);
  await admin.ok(["source", "add", "deal", "--project", "handbook"]);
  await eventually(async () => {
    if ((await inDeal("webhook", "list")).webhooks[0].seq < 5) throw new Error("Deliveries are under way.");
  });
  // So that there is a search index to open.
  await inDeal("find", "revenue");
  const backup = join(sandbox.folder(), "backup");
  await admin.ok(["backup", backup, "--data", server.data, ...storage]);
  return { secret, member, agent, revoked, desk, theirs, backup };
}
