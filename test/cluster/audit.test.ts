import { afterAll, expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { crashAt } from "../support/crash.ts";
import { TestServer } from "../support/server.ts";

const args = ["--webhook-allow", "127.0.0.1"];
const server = await TestServer.start({ args });
afterAll(() => server.remove());

const newest = async ({ name }) => (await server.admin.sdk.audit({ project: name, limit: 1 })).events[0];
const addWebhook = (project) => project.webhooks.add({ url: `${server.url}/healthz` });

test.each([
  ["contract.set", (project) => project.amendContract({ secrets: "allow" })],
  ["project.compact", (project) => project.compact()],
  ["project.purge", (project) => project.purge("a.md")],
  ["webhook.add", addWebhook],
  ["webhook.remove", (project, { id }) => project.webhooks.remove(id)],
])("%s is on record though the server dies as it is done", async (action, act) => {
  const project = await server.project({ "a.md": "a\n" });
  const hook = await addWebhook(project);
  const victim = await new TestServer(server.sandbox, server.data).start({
    args,
    env: crashAt("audit:unconfirmed"),
  });
  const sdk = connect({ url: victim.url, token: victim.adminToken, retrySeconds: 0 });
  await expect(act(sdk.project(project.name), hook)).rejects.toThrow();
  expect((await victim.running).signal).toBe("SIGKILL");
  expect(await newest(project)).toMatchObject({ action, confirmed: false });
});

test("what is done is confirmed, and what is refused leaves no row", async () => {
  const project = await server.project({ "a.md": "a\n" });
  await project.compact();
  await expect(project.purge("absent.md")).rejects.toMatchObject({ code: "not-found" });
  expect(await newest(project)).toMatchObject({ action: "project.compact", confirmed: true });
});
