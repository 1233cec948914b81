import { expect, test } from "vitest";
import { refusal } from "../support/refusal.ts";
import { sharedServer } from "../support/shared-server.ts";
import { startReceiver } from "../webhooks/receiver.ts";
import { newWiki } from "../wiki/pages.ts";

const server = sharedServer({ args: ["--webhook-allow", "127.0.0.1"] });
let teams = 0;

/** A project with an owner who is no admin, and an editor who has an agent in it and in another project. */
async function team() {
  const [project, other] = [await server.project(), await server.project()];
  const member = async (name, role) =>
    Object.assign(server.user((await project.addMember(name, role)).token), { name });
  const [owner, editor] = [
    await member(`owner ${++teams}`, "owner"),
    await member(`editor ${teams}`, "write"),
  ];
  await other.addMember(editor.name, "write");
  const issued = await editor.sdk.createToken({ name: "scout", projects: [project.name, other.name] });
  const cli = (user, ...args) => user.json([...args, "--project", project.name]);
  return { project, other, owner, editor, scout: server.user(issued.token), scoutId: issued.id, cli };
}

const reads = (user, { name }) =>
  user.sdk
    .project(name)
    .state()
    .then(
      () => true,
      () => false,
    );
const join = ({ url }, name) =>
  server.admin.sdk.connection.json({
    method: "POST",
    path: "/api/v1/links/use",
    headers: { "x-cairn-csrf": "1" },
    json: { secret: url.split("#")[1], newcomer: { name, password: "a long password" } },
  });

test("an owner sees all that has access, and can end each", async () => {
  const { project, other, owner, editor, scout, scoutId, cli } = await team();
  const link = await project.invite("write");
  const hook = await project.webhooks.add({ url: (await startReceiver()).url });
  const wiki = await newWiki(server);
  await wiki.wiki.addSource(project.name);
  const child = await scout.sdk.createToken({ name: "child", projects: [project.name] });
  const admin = (await server.admin.sdk.me()).actor.name;

  const access = await cli(owner, "member", "list");
  expect(access).toMatchObject({
    admins: [admin],
    invitations: [{ role: "write", from: admin }],
    webhooks: [{ id: hook.id }],
    followers: [wiki.name],
  });
  expect(access.tokens.map(({ id }) => id).sort()).toEqual([scoutId, child.id].sort());
  expect(JSON.stringify(access.tokens)).not.toContain(`"${other.name}"`);
  const { stdout } = await owner.run(["member", "list", "--project", project.name]);
  for (const word of [scoutId, access.invitations[0].id, hook.id, wiki.name]) expect(stdout).toContain(word);
  expect(Object.keys(await cli(editor, "member", "list")).sort()).toEqual(["admins", "exit", "members"]);

  const owners = await owner.sdk.createToken({ name: "aide", projects: [project.name] });
  for (const user of [editor, server.user(owners.token)])
    await refusal(user.sdk.revokeToken(user === editor ? owners.id : scoutId));
  await cli(owner, "token", "revoke", scoutId);
  expect([
    await reads(scout, project),
    await reads(server.user(child.token), project),
    await reads(scout, other),
  ]).toEqual([false, false, true]);
  await cli(owner, "member", "uninvite", access.invitations[0].id);
  expect(await refusal(join(link, "latecomer"))).toMatchObject({ code: "not-found" });
});

test("a removed person stays out, and their agents stay ended when they come back", async () => {
  const { project, other, owner, editor, scout, cli } = await team();
  const link = await project.invite("write");
  await cli(owner, "member", "remove", editor.name);
  expect(await refusal(join(link, "another name"))).toMatchObject({ code: "not-found" });
  expect(await refusal(project.changeRole(editor.name, "read"))).toMatchObject({ code: "not-found" });
  expect(await reads(editor, project)).toBe(false);
  await project.addMember(editor.name, "write");
  expect([await reads(editor, project), await reads(scout, project), await reads(scout, other)]).toEqual([
    true,
    false,
    true,
  ]);
});

test("a lower role ends the invitations to a higher one", async () => {
  const { project, editor } = await team();
  for (const role of ["read", "write"]) await project.invite(role);
  await project.changeRole(editor.name, "read");
  expect((await project.memberList()).invitations).toMatchObject([{ role: "read" }]);
});

test("a person can leave, but neither their agent for them nor the last owner", async () => {
  const { project, owner, editor, scout, cli } = await team();
  expect(await cli(scout, "member", "leave")).toMatchObject({ exit: 4 });
  expect(await cli(editor, "member", "leave")).toMatchObject({ exit: 0 });
  expect([await reads(editor, project), await reads(scout, project)]).toEqual([false, false]);
  await project.leave();
  expect(await cli(owner, "member", "leave")).toMatchObject({ exit: 2 });
});

test("the admin lists everyone, and removes a person from the whole server", async () => {
  const { project, other, owner, editor, scout, cli } = await team();
  const own = await editor.sdk.createProject("editors-own");
  const wiki = await editor.sdk.createProject("editors-wiki", { kind: "knowledge" });
  await wiki.wiki.addSource(own.name);
  const { people } = await cli(server.admin, "person", "list");
  expect(people.find(({ name }) => name === editor.name).projects).toContainEqual({
    name: other.name,
    role: "write",
  });
  for (const args of [["list"], ["remove", editor.name]])
    expect(await cli(owner, "person", ...args)).toMatchObject({ exit: 4 });

  await server.admin.ok(["person", "remove", editor.name.toUpperCase()]);
  for (const user of [editor, scout])
    expect(await refusal(user.sdk.me())).toMatchObject({ code: "unauthorized" });
  const admin = (await server.admin.sdk.me()).actor.name;
  expect(await server.admin.sdk.project(own.name).members()).toEqual([{ name: admin, role: "owner" }]);
  expect(await server.admin.sdk.project(wiki.name).wiki.sources()).toMatchObject([{ name: own.name }]);
  expect((await server.admin.sdk.audit({ project: project.name })).events[0].action).toBe("person.remove");
  expect(await server.admin.json(["person", "remove", admin])).toMatchObject({ exit: 2 });
});

test("no agent is named like a member, and no new member like an agent", async () => {
  const { project, editor } = await team();
  const admin = (await server.admin.sdk.me()).actor.name;
  await project.leave();
  const fullWidth = editor.name.replace(/[a-z]/g, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) + 0xfee0),
  );
  for (const name of [editor.name.toUpperCase(), fullWidth, admin])
    expect(await refusal(server.agent(project, name))).toMatchObject({ code: "exists" });
  expect(await refusal(project.addMember("Scout", "read"))).toMatchObject({ code: "exists" });
  const link = await project.invite("read");
  expect(await refusal(join(link, "SCOUT"))).toMatchObject({ code: "exists" });
  await join(link, "someone else");
});

test("a webhook sends nothing once its maker is no owner", async () => {
  const { project, owner } = await team();
  const [theirs, ours] = [await startReceiver(), await startReceiver()];
  await owner.sdk.project(project.name).webhooks.add({ url: theirs.url });
  await project.webhooks.add({ url: ours.url });
  await project.removeMember(owner.name);
  for (const seq of [1, 2]) {
    await project.write(`${seq}.md`, "Confidential\n");
    await expect.poll(ours.seqs, { timeout: 30_000 }).toContain(seq);
  }
  expect(theirs.requests).toEqual([]);
  expect(await project.webhooks.list()).toMatchObject([
    { status: "stopped", addedBy: owner.name },
    { status: "ok" },
  ]);
});

test("a reader's token is not listed as an owner's of every project", async () => {
  const project = await server.project();
  const reader = server.user((await project.addMember("rita", "read")).token);
  await reader.sdk.createToken({ name: "aide", projects: [project.name] });
  const { stdout } = await reader.run(["token", "list"]);
  expect(stdout).toMatch(/ rita +rita's +rita's +never/);
  expect(stdout).toMatch(new RegExp(` aide +rita +read +${project.name} `));
  const { tokens } = await reader.ok(["token", "list"]);
  expect(tokens).toContainEqual(expect.objectContaining({ name: "rita", role: "owner", projects: null }));
});
