import { beforeAll, describe, expect, test } from "vitest";
import { CairnError, ERROR_CODES } from "../../src/model/errors.ts";
import { plainError } from "../../web/ui/plain-error.ts";
import { lacks } from "../support/needs.ts";
import { press, see } from "./files-support.ts";
import { useWebApp } from "./support.ts";

const KEY = ["-----BEGIN RSA PRIVATE", "KEY-----\n"].join(" ") + `${"MIIEow1B".repeat(8)}\n`.repeat(4);
const wordsOf = (error) => Object.values(plainError(error)).join(" ").trim();

describe.skipIf(lacks("chromium"))("errors in plain words", () => {
  const app = useWebApp();
  const errors = {};
  let admin = "";

  beforeAll(async () => {
    const { server } = app;
    const { sdk } = server.admin;
    const project = await server.project({ "n.md": "one\n" });
    const [reader, agent] = await Promise.all(
      [server.agent(project, "reader", { role: "read" }), server.agent(project, "writer")].map(async (user) =>
        (await user).sdk.project(project.name),
      ),
    );
    const wiki = await sdk.createProject("wiki", { kind: "knowledge" });
    await project.write("n.md", "two\n", { base: 1 });
    await project.labels.add({ name: "Sent" });
    await project.amendContract({
      protected: ["legal"],
      review: ["reports"],
      maxFiles: 4,
      maxFileBytes: 9000,
    });
    admin = (await project.log({})).changes[0].actor.name;
    const { proposal } = await agent.propose({ message: "Add", files: [{ path: "p.md", text: "x" }] });
    await project.rejectProposal(proposal, { reason: "No" });
    const many = [..."abcdef"].map((path) => ({ path, text: "x" }));
    const attempts = {
      "no such label": () => project.read("n.md", { at: "Draft" }),
      "no such change": () => project.read("n.md", { at: 99 }),
      "no such file": () => project.read("a --b.md"),
      "no such member": () => project.removeMember("Nobody"),
      "label twice": () => project.labels.add({ name: "Sent", at: 1 }),
      "project twice": () => sdk.createProject("wiki"),
      "restored server": () => project.follow({ since: 99 }).next(),
      "bad pattern": () => project.grep({ pattern: "(a" }),
      "bad address": () => project.webhooks.add({ url: "nowhere" }),
      "private address": () => project.webhooks.add({ url: "http://127.0.0.1/" }),
      "long comment": () => project.comments.add({ path: "n.md", text: "x".repeat(100_000) }),
      "no files allowed": () => project.amendContract({ maxFiles: 0 }),
      "last owner": () => project.leave(),
      "same line": () => project.write("n.md", "three\n", { base: 1 }),
      "decided proposal": () => project.acceptProposal(proposal, {}),
      "ended sign-in": () => server.user("cairn_unknown").sdk.me(),
      "wrong password": () =>
        server.admin
          .http(
            "POST",
            "/api/v1/session",
            { name: "nobody", password: "not the password" },
            { "x-cairn-csrf": "1" },
          )
          .then((reply) => reply.json())
          .then((problem) => new CairnError(problem.code, problem.detail, problem)),
      "used link": () => sdk.account.linkPurpose("x".repeat(43)),
      "reader writes": () => reader.write("a.md", "x"),
      "editor sets rules": () => agent.amendContract({ maxFiles: 9 }),
      "protected file": () => agent.write("legal/a.md", "x"),
      "reserved name": () => project.write("_parsed/a.md", "x"),
      "name in other case": () => project.write("N.md", "x"),
      "private key": () => project.write("key.md", KEY),
      "full project": () => project.commit({ message: "Add", files: many }),
      "large file": () => project.write("big.txt", "x".repeat(10_000)),
      "page without title": () => wiki.write("a.md", "x"),
      "no page": () => wiki.write("a.exe", "x"),
      "needs approval": () => agent.write("reports/a.md", "x"),
    };
    for (const [name, attempt] of Object.entries(attempts))
      errors[name] = await attempt().catch((error) => error);
    // A sound server gives none of these when asked.
    errors["full disk"] = CairnError.from(new Error("ENOSPC: no space left on device, write"));
    errors["fault in the app"] = new TypeError("x is not a function");
    errors["failing disk"] = new CairnError("failed", "EIO: i/o error, read", {
      hint: "Give the request id 4f to the operator.",
    });
    errors["damaged file"] = new CairnError("damaged", 'The server\'s copy of "a.pdf" is missing.', {
      hint: "Upload a sound copy again, or give it to `cairn mend FILE`.",
    });
  });

  test("every code is met, and each error says its cause and what to do", () => {
    const codes = new Set(Object.values(errors).flatMap(({ code }) => code ?? []));
    expect([...codes].sort()).toEqual(Object.keys(ERROR_CODES).sort());
    const lines = Object.entries(errors).map(([name, error]) => `${name}: ${wordsOf(error)}`);
    expect(lines.join("\n").replace(`by ${admin}.`, "by the admin.")).toMatchInlineSnapshot(`
      "no such label: This project has no label "Draft".
      no such change: There is no change 99; the newest is 2.
      no such file: There is no file "a --b.md" in this version.
      no such member: Nobody is not a member.
      label twice: There is a label Sent already. Choose another name.
      project twice: A project named wiki exists already. Choose another name.
      restored server: This project's history is no longer the one that this page shows. Reload the page, and try again.
      bad pattern: That is no regular expression. Untick that box to search for the text as it is.
      bad address: That is no web address. It starts with https://.
      private address: 127.0.0.1 is inside a private network. Use a public address, or ask the admin to allow this one.
      long comment: The text must be at most 10000 characters.
      no files allowed: A number is too small.
      last owner: A project must keep an owner. Make someone else an Owner first.
      same line: Someone else has changed "n.md" too. Look at their change, then try again.
      decided proposal: This proposal has been rejected by the admin.
      ended sign-in: You are no longer signed in. Sign in again.
      wrong password: The name or the password is wrong. If you forgot it, ask the admin for a reset link.
      used link: This link has been used or withdrawn, or has expired. Ask for a new one.
      reader writes: You may read this project, but not change it. Ask an owner to make you an Editor.
      editor sets rules: Only an owner of the project may do that.
      protected file: legal/a.md cannot be saved: only owners may change this file. Ask an owner to make this change.
      reserved name: _parsed/a.md cannot be saved: that name is kept for Cairn's own use. Choose another name.
      name in other case: N.md cannot be saved: another name here differs from it only in capital letters or in how an accent is stored. Choose another name.
      private key: key.md cannot be saved: it holds a private key. Take it out: everyone in the project could read it.
      full project: This cannot be saved: the project has as many files as it may. Delete some files. An owner can raise the limit under Settings, Rules.
      large file: big.txt cannot be saved: it is larger than a file may be. An owner can raise the limit under Settings, Rules.
      page without title: a.md cannot be saved: line 1: a page starts with a title and a description between two lines of ---. Fix that, then try again.
      no page: a.exe cannot be saved: a wiki holds only pages and their attachments. Add it to a project of files.
      needs approval: This waits for someone's approval. You can follow it under Proposals.
      full disk: The disk is full. Free some disk space, then try again.
      fault in the app: Something went wrong. Try again. If it keeps happening, tell the admin of this server.
      failing disk: Something went wrong. Try again. If it keeps happening, tell the admin of this server.
      damaged file: The server's copy of "a.pdf" is missing. Upload a sound copy again."
    `);
  });

  test("an error that is wholly for programs still has a cause, whatever its code", () => {
    for (const code of Object.keys(ERROR_CODES)) {
      const error = new CairnError(code, "files.0.keeps: needs base64.", { hint: "Run `cairn help`." });
      expect(wordsOf(error)).toMatch(/^[A-Z][a-zA-Z ,.']+\.$/);
    }
  });

  test("a form shows those words, and keeps what was typed", async () => {
    const project = await app.server.project();
    const page = await app.open(`/p/${project.name}/settings/webhooks`);
    await press(page, "Add a webhook");
    const address = page.getByRole("dialog").getByRole("textbox").first();
    await address.fill("http://127.0.0.1/");
    await address.press("Enter");
    await see(page, "127.0.0.1 is inside a private network.");
    expect(await address.inputValue()).toBe("http://127.0.0.1/");
  });
});
