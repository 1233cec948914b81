import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../src/client/index.ts";
import { Connection } from "../src/client/sdk/http/connection.ts";
import { nodeSpool } from "../src/client/sdk/http/node-spool.ts";
import { nodeTransport } from "../src/client/sdk/http/node-transport.ts";
import { bytesOf } from "../src/client/sdk/http/transport.ts";
import { ProjectClient } from "../src/client/sdk/project-client.ts";
import { CairnError } from "../src/model/errors.ts";
import { NetworkFailure } from "../src/system/network/failures.ts";
import { Sandbox } from "../test/support/sandbox.ts";
import type { Deployment } from "./deployment.ts";
import type { Dice } from "./dice.ts";
import { History } from "./history.ts";

export interface Goal {
  /** Acknowledged changes. */
  changes: number;
  /** Killed servers. */
  kills: number;
  /** The least part of the changes that comes through the command line. The API's writers wait if it falls behind. */
  cliShare?: number;
  /**
   * The part of the time in which requests go to any server, so that the servers race for the head. The rest of the time
   * they go to one, as a cluster's router sends them, and land several times as fast. By default the servers always race.
   */
  racingShare?: number;
  /** Ends the run early. What it has done by then is checked all the same. */
  signal?: AbortSignal;
}

/** The name is unique. */
export type Self = { name: string; dice: Dice };

/** Whoever does something during a run, until `run.isOver`. */
export type Actor = (run: Run, self: Self) => Promise<void>;

export const PROJECT = "torture";
const PATIENCE_SECONDS = 300;
const RACING_PERIOD_MS = 5000;

/** The grace period is a few seconds here, so an upload may be collected while its change waits. */
export function unlessCollected(error: unknown): undefined {
  if (error instanceof CairnError && error.violations?.[0].rule === "missing-object") return undefined;
  throw error;
}

/** What the actors of one run share. */
export class Run {
  readonly history = new History();
  readonly sandbox = new Sandbox();
  readonly deployment: Deployment;
  readonly goal: Goal;
  /** What the run must still see before it may end. */
  readonly awaited = new Set<string>();
  /** The lossy proxy, for clients that need an address that lasts. */
  frontUrl = "";
  /** The server that gets the requests while the servers do not race. */
  usualServer = 0;
  private writing = 0;
  private isLull = false;

  constructor(deployment: Deployment, goal: Goal) {
    this.deployment = deployment;
    this.goal = goal;
  }

  get isOver(): boolean {
    const { surprises, acknowledged } = this.history;
    if (surprises.length > 0 || this.goal.signal?.aborted) return true;
    return acknowledged >= this.goal.changes && this.awaited.size === 0 && this.cliLead >= 0;
  }

  /** How many changes the command line is ahead of its share. */
  get cliLead(): number {
    const { counts, acknowledged } = this.history;
    const { cliShare } = this.goal;
    if (!cliShare) return Infinity;
    return (counts["cli acknowledged"] ?? 0) - cliShare * Math.min(acknowledged, this.goal.changes);
  }

  anyUrl(dice: Dice): string {
    const urls = this.deployment.urls();
    const isRacing = performance.now() % RACING_PERIOD_MS < RACING_PERIOD_MS * (this.goal.racingShare ?? 1);
    return urls[isRacing ? dice.below(urls.length) : this.usualServer];
  }

  admin() {
    return connect({ url: this.deployment.urls()[0], token: this.deployment.adminToken });
  }

  async tokenFor(name: string, dice: Dice): Promise<string> {
    const connection = this.connection(this.deployment.adminToken, dice);
    const json = { name, projects: [PROJECT] };
    return (await connection.json<{ token: string }>({ method: "POST", path: "/api/v1/tokens", json })).token;
  }

  /** The SDK, with each request sent to any server and some replies thrown away. */
  client(token: string, dice: Dice): ProjectClient {
    return new ProjectClient(this.connection(token, dice), PROJECT);
  }

  /** Waits for a condition, or for the run's end. */
  async until(isMet: () => boolean): Promise<void> {
    while (!this.isOver && !isMet()) await sleep(10);
  }

  /**
   * Spaces an actor's turns, since processes cost far more than requests. A run has at most about `turns`, unless it is
   * so long that over `every` changes would pass between two.
   */
  pace(turns: number, every = Infinity): Promise<void> {
    const { history, goal } = this;
    const due = history.acknowledged + Math.min(Math.floor(goal.changes / turns), every);
    return this.until(() => history.acknowledged >= Math.min(due, goal.changes));
  }

  /** A write that any number of others may race with. */
  async amongOthers<T>(write: () => Promise<T>): Promise<T> {
    while (this.isLull) await sleep(5);
    this.writing++;
    return write().finally(() => this.writing--);
  }

  /** Holds the other writers back, so that the head stands still. */
  async inLull(write: () => Promise<void>): Promise<void> {
    while (this.isLull) await sleep(5);
    this.isLull = true;
    while (this.writing > 0) await sleep(5);
    await write().finally(() => {
      this.isLull = false;
    });
  }

  /** Runs a client's process, and now and then kills it on the way. */
  async runAtRisk(dice: Dice, program: string, args: string[], options: object) {
    const running = this.sandbox.run(program, args, options);
    const timer = dice.oneIn(4)
      ? setTimeout(() => running.child.kill("SIGKILL"), dice.below(250))
      : undefined;
    const result = await running;
    clearTimeout(timer);
    if (result.signal) this.history.count("killed clients");
    return result;
  }

  private connection(token: string, dice: Dice): Connection {
    const transport: typeof nodeTransport = async (request) => {
      // A large file's link names the server that made it, and is good at any, unless it leads to S3.
      const isToStore = request.url.includes("X-Amz-Signature=");
      const url = isToStore ? request.url : this.anyUrl(dice) + request.url.replace(/^http:\/\/[^/]+/, "");
      const response = await nodeTransport({ ...request, url });
      if (response.status === 500) this.history.count("server errors");
      if (request.method !== "POST" || !dice.oneIn(25)) return response;
      await bytesOf(response);
      this.history.count("dropped replies");
      throw new NetworkFailure(new Error("the reply was dropped"), true);
    };
    return new Connection({ url: "", token, transport, spool: nodeSpool, retrySeconds: PATIENCE_SECONDS });
  }
}
