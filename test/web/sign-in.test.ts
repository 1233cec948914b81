import { once } from "node:events";
import Provider from "oidc-provider";
import { describe, expect, onTestFinished, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { freePort } from "../support/services.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

const PASSWORD = "a long enough password";

/** A real provider that signs everyone in as `accountId`, with no page of its own. */
async function startProvider(issuer, cairnUrl, accountId) {
  const provider = new Provider(issuer, {
    clients: [
      { client_id: "cairn", client_secret: "secret", redirect_uris: [`${cairnUrl}/api/v1/session/provider`] },
    ],
    features: { devInteractions: { enabled: false } },
    claims: { profile: ["name"], email: ["email"] },
    findAccount: () => ({ accountId, claims: () => ({ sub: accountId, name: accountId }) }),
  });
  provider.use(async (context, next) => {
    if (!context.path.startsWith("/interaction/")) return next();
    const grant = new provider.Grant({ accountId, clientId: "cairn" });
    grant.addOIDCScope("openid profile email");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    context.redirect(await provider.interactionResult(context.req, context.res, result));
  });
  const server = provider.listen(new URL(issuer).port, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
}

describe.skipIf(lacks("chromium"))("signing in", () => {
  let issuer: string;
  const app = useWebApp(async () => {
    issuer = `http://127.0.0.1:${await freePort()}`;
    return { args: ["--oidc-issuer", issuer], env: { CAIRN_OIDC_SECRET: "secret" } };
  });

  test("from the first link to a first project, and back in by password at a shared address", async () => {
    const { url } = await app.server.admin.sdk.account.link();
    const { name } = (await app.server.admin.sdk.me()).actor;
    const page = await app.open(url, { user: null });
    await button(page, `Continue as ${name}`).click();
    await page.getByLabel("New password").fill(PASSWORD);
    await expectPresentable(page);
    await button(page, "Save password").click();
    await page.getByText("No projects yet").waitFor();
    await button(page, "New project").click();
    await expectPresentable(page);
    await page.getByLabel("Name").fill("Lisbon office");
    await page.keyboard.press("Enter");
    await page.getByText("Add your files").waitFor();
    await expectPresentable(page);

    await page.getByRole("link", { name, exact: true }).click();
    await button(page, "Sign out").waitFor();
    await expectPresentable(page);
    await page.getByLabel("Appearance").selectOption("Dark");
    await button(page, "Sign out").click();
    await button(page, "Sign in").waitFor();
    expect(await page.locator("html").evaluate((html) => getComputedStyle(html).colorScheme)).toBe("dark");
    await page.goto(url);
    await page.getByText("This link does not work").waitFor();

    await page.goto("/p/Lisbon-office/settings/storage");
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Password").fill("a wrong password");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").waitFor();
    await page.evaluate(() => document.documentElement.removeAttribute("data-theme"));
    await expectPresentable(page);
    await page.getByLabel("Password").fill(PASSWORD);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Storage" }).waitFor();
  });

  test("an invited reader sees no control that they cannot use, and loses the project when removed", async () => {
    const project = await app.server.project({ "memo.md": "Words\n" });
    const owner = await app.open(`/p/${project.name}/settings`);
    await button(owner, "Invite a person").click();
    await owner.getByRole("dialog").getByLabel("Role").selectOption("Reader");
    await button(owner, "Create link").click();
    const page = await app.open(await owner.getByLabel("Invitation link").inputValue(), { user: null });
    await page.getByLabel("Name").fill("auditor");
    await page.getByLabel("New password").fill(PASSWORD);
    await expectPresentable(page);
    await button(page, "Join").click();
    await page.locator("ins", { hasText: "Words" }).waitFor();
    expect(await page.getByRole("button", { name: /Undo/ }).count()).toBe(0);

    await page.getByRole("link", { name: "Settings" }).click();
    for (const [tab, text] of [
      ["People", "(you)"],
      ["Storage", "Notes and text"],
      ["Rules", "Combine their edits"],
    ]) {
      await page.getByRole("link", { name: tab }).click();
      await page.getByText(text).first().waitFor();
      const controls = page.locator("main").locator("button, input, select, [href$=webhooks]");
      expect(await controls.allTextContents()).toEqual(tab === "People" ? ["Leave"] : []);
    }
    await expectPresentable(page);

    await owner.reload();
    await owner.getByLabel("Role of auditor").press("ArrowDown");
    await button(owner, "Change role").waitFor();
    expect(await project.members()).toContainEqual({ name: "auditor", role: "read" });
    await button(owner, "Change role").click();
    await owner.getByText("auditor now has the role Editor").waitFor();
    expect(await project.members()).toContainEqual({ name: "auditor", role: "write" });
    await button(owner, "Remove auditor").click();
    await button(owner.getByRole("dialog"), "Remove").click();
    await page.getByText("There is no such project").waitFor();
  });

  test("someone who forgot their password chooses another through the admin's link", async () => {
    const project = await app.server.project();
    const old = await app.open((await project.invite("read")).url, { user: null });
    await old.getByLabel("Name").fill("Siobhán O’Neil");
    await old.getByLabel("New password").fill("the first password");
    await button(old, "Join").click();
    await old.getByText("Nothing here yet").waitFor();
    const name = "Siobhán O'Neil";
    const other = app.server.user((await project.addMember("olga", "owner")).token);
    await expect(other.sdk.account.resetLink(name)).rejects.toMatchObject({ code: "forbidden" });
    const replaced = await app.server.admin.sdk.account.resetLink(name);

    const admin = await app.open("/account");
    await button(admin, `Reset password of ${name}`).click();
    await button(admin, "Create link").click();
    const link = await admin.getByLabel("Reset link").inputValue();
    const page = await app.open(replaced.url, { user: null });
    await page.getByText("This link does not work").waitFor();
    await page.goto(link);
    await button(page, `Continue as ${name}`).click();
    await page.getByLabel("New password").fill("the second password");
    await button(page, "Save password").click();
    await page.getByText("Nothing here yet").waitFor();

    await old.reload();
    await old.getByLabel("Name").fill(name);
    await old.getByLabel("Password").fill("the first password");
    await button(old, "Sign in").click();
    await old.getByText("the password is wrong").waitFor();
    await old.getByLabel("Password").fill("the second password");
    await button(old, "Sign in").click();
    await old.getByText("Nothing here yet").waitFor();
  });

  test("the provider lets in an invited person, and a stranger is told why not", async () => {
    app.provider = issuer;
    await startProvider(issuer, app.server.url, "counsel");
    const project = await app.server.project();
    const page = await app.open("/", { user: null });
    await page.getByRole("button", { name: "Continue with" }).click();
    await page.getByText("That account has no access here").waitFor();
    await page.goto((await project.invite("write")).url);
    await page.getByRole("button", { name: "Continue with" }).click();
    await page.getByText(`Welcome to ${project.name}`).waitFor();
    expect(await project.members()).toContainEqual({ name: "counsel", role: "write" });
  });
});
