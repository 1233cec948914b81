import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../../src/client/index.ts";
import { shellQuoted } from "../../src/system/shell.ts";
import { onChosenClient } from "./clients.ts";
import { CLI, readFiles, Sandbox, writeFiles } from "./sandbox.ts";

let projectsMade = 0;

/** A real `cairn serve` on loopback, and the ways in which users reach it. */
export class TestServer {
  cli = CLI;
  port = 0;
  log = "";

  constructor(sandbox = new Sandbox(), data = join(sandbox.dir, "data")) {
    Object.assign(this, { sandbox, data });
  }

  static async start(options) {
    return new TestServer().start(options);
  }

  /** The client, as it is typed in a shell. */
  get command() {
    return onChosenClient([process.execPath, this.cli]).map(shellQuoted).join(" ");
  }

  /** After a stop, it comes back on the same port with the same data. */
  async start(options) {
    await this.serve(options);
    this.adminToken = readFileSync(join(this.data, "admin-token"), "utf8").trim();
    this.admin = this.user(this.adminToken);
    return this;
  }

  async serve({ args = [], env = {} } = {}) {
    const serve = [this.cli, "serve", "--json", "--data", this.data, "--port", String(this.port), ...args];
    this.running = this.sandbox.run(process.execPath, serve, { env });
    const { child } = this.running;
    child.stderr.on("data", (chunk) => {
      this.log += chunk;
    });
    const [line] = await Promise.race([once(child.stdout, "data"), this.running.then(() => ["{}"])]);
    this.url = JSON.parse(line).url;
    if (!this.url) throw new Error(`The server did not start: ${line} ${this.log}`);
    this.port = Number(new URL(this.url).port);
  }

  signal(name) {
    this.running.child.kill(name);
  }

  stop(signal = "SIGTERM") {
    this.signal("SIGCONT");
    this.signal(signal);
    return this.running;
  }

  async remove() {
    await this.stop();
    this.sandbox.remove();
  }

  user(token, url = this.url) {
    return new User(this, token, url);
  }

  /** A new project with `files` as change 1, as the SDK sees it with the admin's token. */
  async project(files = {}) {
    const project = await this.admin.sdk.createProject(`project-${++projectsMade}`);
    const entries = Object.entries(files).map(([path, content]) => ({
      path,
      base64: Buffer.from(content).toString("base64"),
    }));
    if (entries.length > 0) await project.commit({ message: "Start", files: entries });
    return project;
  }

  async agent(project, name, limits = {}) {
    const { token, id } = await this.admin.sdk.createToken({ name, projects: [project.name], ...limits });
    return Object.assign(this.user(token), { tokenId: id });
  }

  /** A checkout by a new agent of that name. */
  async checkout(project, name, ...flags) {
    return (await this.agent(project, name)).checkout(project, ...flags);
  }
}

/** Whoever holds one token. */
class User {
  constructor(server, token, url) {
    Object.assign(this, { server, token, url, env: { CAIRN_URL: url, CAIRN_TOKEN: token } });
    this.sdk = connect({ url, token });
  }

  /** Runs the CLI as it is typed. */
  run(args, { env, ...options } = {}) {
    return this.server.sandbox.run(process.execPath, [this.server.cli, ...args], {
      ...options,
      env: { ...this.env, ...env },
    });
  }

  /** Runs the CLI with `--json`, and gives its object with the exit code as `exit`. */
  async json(args, options) {
    const { code, stdout, stderr } = await this.run(["--json", ...args], options);
    if (!stdout)
      throw new Error(`cairn ${args.join(" ")} printed nothing, and ended with ${code}: ${stderr}`);
    return { ...JSON.parse(stdout), exit: code };
  }

  /** The same, for a command that must succeed. */
  async ok(args, options) {
    const result = await this.json(args, options);
    if (result.exit !== 0) throw new Error(`cairn ${args.join(" ")} failed: ${JSON.stringify(result)}`);
    return result;
  }

  /** Calls the server with `fetch`. A plain object as `body` is sent as JSON. */
  http(method, path, body, headers = {}) {
    return fetch(this.url + path, {
      method,
      headers: { ...(this.token && { authorization: `Bearer ${this.token}` }), ...headers },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
    });
  }

  async checkout(project, ...flags) {
    const dir = this.server.sandbox.folder();
    await this.ok(["checkout", project.name, dir, ...flags]);
    return new Folder(this, dir);
  }

  gitUrl(project) {
    return `${this.url.replace("//", `//cairn:${this.token}@`)}/git/${project.name}.git`;
  }

  /** A clone by stock Git. */
  async clone(project, ...flags) {
    const dir = this.server.sandbox.folder();
    await this.server.sandbox.git(dir, "clone", "--quiet", ...flags, this.gitUrl(project), ".");
    return new Folder(this, dir);
  }
}

/** A checkout or a clone, and its user standing in it. */
export class Folder {
  constructor(user, dir) {
    Object.assign(this, { user, dir, sandbox: user.server.sandbox });
  }

  path = (path) => join(this.dir, path);
  write = (files) => writeFiles(this.dir, files);
  read = (path) => readFileSync(this.path(path), "utf8");
  bytes = (path) => readFileSync(this.path(path));
  files = () => readFiles(this.dir);
  json = (...args) => this.user.json(args, { cwd: this.dir });
  ok = (...args) => this.user.ok(args, { cwd: this.dir });
  git = (...args) => this.sandbox.git(this.dir, ...args);
  /** Runs any program here, whether or not it succeeds. */
  run = (program, ...args) => this.sandbox.run(program, args, { cwd: this.dir, env: this.user.env });

  /** Writes files and submits them, which must succeed. */
  save(files, message = "Edit") {
    this.write(files);
    return this.ok("submit", "-m", message);
  }

  async commit(files, message = "Edit") {
    this.write(files);
    await this.git("add", "--all");
    await this.git("commit", "--quiet", "-m", message);
  }

  manifest() {
    return this.read("_parsed/manifest.jsonl")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }
}

/** A file's text at the head, or at a seq. */
export async function textOf(project, path, at) {
  return Buffer.from((await project.read(path, { at })).bytes).toString();
}
