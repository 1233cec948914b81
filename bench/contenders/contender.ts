import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import type { Sandbox } from "../../test/support/sandbox.ts";
import type { Files } from "../support/content.ts";

const MAX_ATTEMPTS = 1000;

/** A server with one project, and the fastest ordinary way to do each job there. What it cannot do is absent. */
export interface Contender {
  name: string;
  sandbox: Sandbox;
  /** The project, for stock Git. */
  gitUrl: string;
  /** Empties a cache that would make the next checkout warm. */
  forgetCheckouts?(): void;
  /** Starts the client, and has it do nothing. */
  start?(): Promise<unknown>;
  checkout(dir: string): Promise<unknown>;
  /** What a writer sets up once in a new checkout. */
  equip?(dir: string): Promise<unknown>;
  /** Saves the edited files, and this new one. Gives the number of attempts. */
  submit(dir: string, newPath?: string): Promise<number>;
  sync(dir: string): Promise<unknown>;
  download?(dir: string, path: string): Promise<unknown>;
  /** Gives the new project's URL for stock Git. */
  createProject?(name: string): Promise<string>;
  /** Adds one file in one request. Gives the number of attempts. */
  commit?(path: string, text: string): Promise<number>;
}

export type StartContender = (files: Files) => Promise<Contender>;

/** The one HTTP client of all contenders. A status other than 2xx is thrown. */
export async function post(url: string, json: object, headers: Record<string, string> = {}): Promise<void> {
  const outgoing = request(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
  });
  const [reply] = await once(outgoing.end(JSON.stringify(json)), "response");
  const body = await text(reply);
  if (reply.statusCode >= 300) throw new Error(`${url} answered ${reply.statusCode}: ${body}`);
}

/** Tries again at once after each refusal. Gives the number of attempts. */
export async function untilAccepted(attempt: (isRetry: boolean) => Promise<unknown>): Promise<number> {
  for (let attempts = 1; ; attempts++) {
    try {
      await attempt(attempts > 1);
      return attempts;
    } catch (error) {
      if (attempts === MAX_ATTEMPTS) throw error;
    }
  }
}
