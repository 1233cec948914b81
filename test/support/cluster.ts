import { join } from "node:path";
import { TestServer } from "./server.ts";
import { AWS_ENV } from "./services.ts";

/** One `cairn serve` process of a cluster, with a data folder of its own. */
export class Node extends TestServer {
  constructor(sandbox, settings) {
    super(sandbox, sandbox.folder());
    this.settings = settings;
  }

  async start(env = {}) {
    await this.serve({ args: flagsOf(this.settings), env: { ...AWS_ENV, ...env } });
    return this;
  }

  /** The sum of a metric's samples whose labels hold `labels`. */
  async metric(name, labels = "") {
    const lines = (await (await fetch(`${this.url}/metrics`)).text()).split("\n");
    const samples = lines.filter((line) => line.startsWith(name) && line.includes(labels));
    return samples.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  }
}

export function flagsOf(settings) {
  return Object.entries(settings).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, String(value)],
  );
}

/** A control plane and proxy, which users reach as they would a single server, and cells of replicas behind it. */
export class Cluster {
  nodes = [];

  static async start(db, ...args) {
    const front = await TestServer.start({ args: ["--db", db, "--role", "control", "proxy", ...args] });
    return Object.assign(new Cluster(), { db, front });
  }

  async addNode(settings) {
    const node = new Node(this.front.sandbox, { db: this.db, ...settings });
    this.nodes.push(node);
    return node.start();
  }

  /** Starts the replicas of a cell, which share its storage and nothing else. */
  addCell(cell, replicas, storage = {}) {
    const { dir } = this.front.sandbox;
    const settings = {
      cell,
      role: "git,worker",
      repos: join(dir, `${cell}-repos`),
      objects: join(dir, `${cell}-objects`),
      ...storage,
    };
    return Promise.all(Array.from({ length: replicas }, () => this.addNode(settings)));
  }

  async remove() {
    await Promise.all(this.nodes.map((node) => node.stop("SIGKILL")));
    await this.front.remove();
  }
}
