import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { Sandbox } from "../../support/sandbox.ts";

const MODEL_PORT = 9000;
export const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;

/**
 * Agents keep sockets in /tmp, so the machine has its own, to which the repository is added if it lies there.
 * When the model ends, so does this shell, and with it all that an agent left running.
 */
const BOOT = `ip link set lo up
mount -t tmpfs tmp /tmp
mkdir -p "$PWD"
mount --no-canonicalize --rbind . "$PWD"
"$@"
exit`;

/** A step at which the model's API refuses the request. */
export const API_FAILURE = { fails: true };

/**
 * A sandbox whose programs run in network and process namespaces of its own, beside a scripted model.
 * They reach nothing but each other, and get nothing of the test's environment but PATH.
 */
export class Machine extends Sandbox {
  /** The model takes these in order. A step is a call of a tool, or a function that gives one when its turn comes. */
  steps = [];
  /** What each step's tool answered. */
  results = [];
  /** The model's last request, as text. */
  prompt = "";

  constructor() {
    // Not in /tmp, which Codex's sandbox opens and Gemini's hides.
    super("/var/tmp");
    Object.assign(this.env, { SHELL: "/bin/bash", CAIRN_RETRY_SECONDS: "0" });
  }

  async start() {
    const namespaces = ["--map-root-user", "--net", "--pid", "--fork", "--mount-proc"];
    const model = [process.execPath, join(import.meta.dirname, "model.js"), MODEL_PORT];
    this.holder = spawn("unshare", [...namespaces, "sh", "-ec", BOOT, "-", ...model], {
      env: { PATH: `${this.env.PATH}:/usr/sbin` },
      stdio: ["ignore", "inherit", "inherit", "ipc"],
    });
    this.ended = once(this.holder, "exit");
    const failed = this.ended.then(() => Promise.reject(new Error("The namespaces could not be made.")));
    await Promise.race([once(this.holder, "message"), failed]);
    this.holder.on("message", async ({ results, prompt }) => {
      Object.assign(this, { results, prompt });
      const step = this.steps[results.length];
      this.holder.send({ call: typeof step === "function" ? await step() : step });
    });
  }

  async stop() {
    if (this.holder.connected) this.holder.disconnect();
    await this.ended;
    this.remove();
  }

  /** Each program has a process group of its own. It is not root, as which Codex's sandbox cannot start in another. */
  run(program, args, { cwd = this.dir, ...options } = {}) {
    const { pid } = this.holder;
    const enter = [`--target=${pid}`, "--user", "--net", "--mount", `--pid=/proc/${pid}/ns/pid_for_children`];
    const asUser = ["unshare", "--map-user=1000", "--map-group=1000", `--wd=${cwd}`];
    const words = [...enter, "--preserve-credentials", ...asUser, program, ...args];
    return super.run("nsenter", words, { ...options, detached: true });
  }
}
