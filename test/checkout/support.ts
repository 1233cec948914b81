import { once } from "node:events";
import { appendFileSync, mkdirSync, renameSync } from "node:fs";
import { connect, createServer } from "node:net";
import { dirname } from "node:path";
import { Checkout } from "../../src/client/index.ts";
import { Folder } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";

export const POINTER = /^version https:\/\/git-lfs/;

/** Binary bytes that also read back as text. */
export const binary = (label, length = 300) => `\0${label}`.padEnd(length, ".");

export const lines = (label, count = 10) =>
  Array.from({ length: count }, (_, index) => `${label} line ${index}\n`).join("");

/** A file for each parser, with two values that merge apart. */
export const everyFormat = (a, b) => ({
  "n.md": `# Note\n\nIt is ${a}. The rest is ${b}.\n`,
  "t.csv": `id,a,b\nx,${a},${b}\n`,
  "k.json": `{"a": "${a}", "b": "${b}"}`,
  "k.yaml": `{a: ${a}, b: ${b}}\n`,
  "k.toml": `k = { a = "${a}", b = "${b}" }\n`,
});

export const paths = (entries) => entries.map(({ path }) => path);

/** A checkout that is driven in this process, which is quicker than the CLI. */
export class Desk extends Folder {
  static async open(user, project, dir = user.server.sandbox.folder()) {
    const credentialHelper = `!${user.server.command} credential`;
    const checkout = await Checkout.create(project.name, dir, { cairn: user.sdk, credentialHelper });
    return Object.assign(new Desk(user, dir), { checkout });
  }

  submit = (options = {}) => this.checkout.submit({ message: "Edit", ...options });
  sync = () => this.checkout.sync();
  status = () => this.checkout.status();
  changed = async () => paths((await this.status()).changed);
  resolve = (resolution, ...scopes) => this.checkout.resolve(scopes, resolution);
  download = (...scopes) => this.checkout.download(scopes);
  append = (path, text) => appendFileSync(this.path(path), text);
  replace = (path, old, text) => this.write({ [path]: this.read(path).replace(old, text) });

  move(from, to) {
    mkdirSync(dirname(this.path(to)), { recursive: true });
    renameSync(this.path(from), this.path(to));
  }

  save(files) {
    this.write(files);
    return this.submit();
  }

  /** Runs a shell line, which must succeed. */
  async sh(line) {
    const { code, stdout, stderr } = await this.run("sh", "-ec", line);
    if (code !== 0) throw new Error(`${line} failed: ${stdout}${stderr}`);
    return stdout;
  }
}

/** One server for a test file. `team` gives a new project and the checkouts of that many agents. */
export function useServer(options) {
  const server = sharedServer(options);
  const desk = async (project, name = "reader") => Desk.open(await server.agent(project, name), project);
  const team = async (files, size = 2) => {
    const project = await server.project(files);
    const desks = Array.from({ length: size }, (_, index) => desk(project, `agent-${index}`));
    return [project, ...(await Promise.all(desks))];
  };
  /** The head's files, as a new checkout gets them, with the real bytes of large ones. */
  const head = async (project) => {
    const reader = await Desk.open(server.admin, project);
    await reader.download("");
    return reader.files();
  };
  return { server, desk, team, head };
}

/**
 * A TCP proxy before the server. `rule` is shown each piece of a request. It may return a wait for it,
 * or how many bytes of the reply to let through before the line is cut.
 */
export async function startProxy(server) {
  const sockets = new Set();
  const proxy = { rule: () => undefined, requests: "" };
  const listener = createServer((near) => {
    const far = connect(server.port, "127.0.0.1");
    let allowed = Number.POSITIVE_INFINITY;
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.on("close", () => far.destroy());
    far.on("close", () => near.end());
    near.on("data", async (chunk) => {
      const start = chunk.toString("latin1", 0, 2000);
      proxy.requests += start;
      near.pause();
      allowed = (await proxy.rule(start)) ?? allowed;
      far.write(chunk);
      near.resume();
    });
    far.on("data", (chunk) => {
      near.write(chunk.subarray(0, Math.min(allowed, chunk.length)));
      allowed -= chunk.length;
      if (allowed <= 0) far.destroy();
    });
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    listener.close();
    for (const socket of sockets) socket.destroy();
  };
  return Object.assign(proxy, { url: `http://127.0.0.1:${listener.address().port}`, close });
}
