import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { writeLauncher } from "../../src/client/sandbox/environment.ts";
import { onChosenClient } from "../support/clients.ts";
import { lacks } from "../support/needs.ts";
import { CLI } from "../support/sandbox.ts";
import { Folder, TestServer, textOf } from "../support/server.ts";

let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start();
  writeLauncher(join(server.sandbox.dir, "bin/cairn"), onChosenClient([process.execPath, CLI]));
  server.sandbox.env.PATH = `${server.sandbox.dir}/bin:${process.env.PATH}`;
});
afterAll(() => server.remove());

const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

test("doctor passes a sound checkout, and warns of unsaved work and a token near its end", async () => {
  const project = await server.project();
  const sound = await (await server.admin.checkout(project)).ok("doctor");
  expect(statuses(sound)).toMatchObject({
    runtime: "ok",
    git: "ok",
    server: "ok",
    token: "ok",
    checkout: "ok",
  });

  const folder = await (await server.agent(project, "brief", { ttlSeconds: 600 })).checkout(project);
  folder.write({ "a.md": "A" });
  expect(statuses(await folder.ok("doctor"))).toMatchObject({ token: "warning", checkout: "warning" });
});

test.each([
  ["login", () => ({ CAIRN_URL: "", CAIRN_TOKEN: "", HOME: server.sandbox.folder() })],
  ["server", () => ({ CAIRN_URL: `${server.url}/elsewhere` })],
  ["token", () => ({ CAIRN_TOKEN: "cairn_wrong" })],
  ["git", () => ({ PATH: server.sandbox.folder() })],
])("doctor names a fault of the %s, with a next step", async (name, env) => {
  const { exit, checks } = await server.admin.json(["doctor"], { env: env() });
  expect(exit).toBe(1);
  expect(checks.filter(({ status }) => status === "failed")).toMatchObject([
    { name, hint: expect.any(String) },
  ]);
});

const COMPLETE = {
  bash: (line) =>
    `eval "$(cairn completion bash)"; COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]}-1)); _cairn; printf '%s\\n' "\${COMPREPLY[@]}"`,
  // zsh completes only at a terminal, so its two built-ins are stood in for.
  zsh: (line) =>
    `compdef() { :; }; compadd() { shift; print -l -- \${(M)@:#\${words[-1]}*}; }; eval "$(cairn completion zsh)"; words=(${line}); CURRENT=$#words; _cairn`,
  fish: (line) => `cairn completion fish | source; complete -C '${line}' | cut -f1`,
};

for (const [shell, script] of Object.entries(COMPLETE)) {
  test.skipIf(lacks(shell))(`${shell} completes commands, subcommands, choices and options`, async () => {
    const lines = [
      "cairn subm",
      "cairn token rev",
      "cairn setup gem",
      "cairn submit a --str",
      "cairn token create --tt",
    ];
    const { stdout, stderr } = await server.sandbox.run(shell, ["-c", lines.map(script).join("\n")]);
    expect({ stdout, stderr }).toEqual({ stdout: "submit\nrevoke\ngemini\n--strict\n--ttl\n", stderr: "" });
  });
}

test("stock Git clones and pushes once it is set up as the help of `credential` says", async () => {
  const project = await server.project({ "a.md": "A\n" });
  const { help } = await server.admin.ok(["help", "credential"]);
  for (const [line] of help.matchAll(/git config .*/g))
    await server.sandbox.run("sh", ["-c", line.replace("https://cairn.example.com", server.url)]);
  const clone = new Folder(server.admin, server.sandbox.folder());
  await clone.git("clone", `${server.url}/git/${project.name}.git`, ".");
  await clone.commit({ "b.md": "B\n" });
  await clone.git("push");
  expect(await textOf(project, "b.md")).toBe("B\n");
});

test("the credential helper has nothing for another host", async () => {
  const input = "protocol=https\nhost=other.invalid\npath=git/deal.git\n";
  expect(await server.admin.run(["credential", "get"], { input })).toMatchObject({ code: 0, stdout: "" });
});
