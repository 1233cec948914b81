import { realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Checkout } from "../client/checkout/checkout.ts";
import { asSeenFrom } from "../client/checkout/state/project-ids.ts";
import { findRoot, isCheckout, readState } from "../client/checkout/state/state.ts";
import type { Cairn } from "../client/sdk/cairn.ts";
import { connect } from "../client/sdk/connect.ts";
import type { ProjectClient } from "../client/sdk/project-client.ts";
import { CairnError } from "../model/errors.ts";
import { parseSeq } from "../model/moment.ts";
import { KNOWLEDGE_FOLDER } from "../model/paths.ts";
import { unlessMissing } from "../system/files.ts";
import { progressBar } from "./progress.ts";

export interface Arguments {
  operands: string[];
  /** Each option that was given, with its values. */
  options: Map<string, string[]>;
}

export function usageError(command: string, detail: string): CairnError {
  return new CairnError("invalid", detail, { hint: `Run \`cairn help ${command}\`.` });
}

/** One run of a command: its arguments, and the project that they and the current folder imply. */
export class Invocation {
  readonly operands: string[];
  /** The checkout that the current folder is in, or the knowledge checkout inside it that `enterKnowledge` chose. */
  root = findRoot(".");
  private readonly options: Arguments["options"];

  constructor(
    private readonly command: string,
    { operands, options }: Arguments,
  ) {
    this.operands = operands;
    this.options = options;
  }

  has(option: string): boolean {
    return this.options.has(option);
  }

  all(option: string): string[] | undefined {
    return this.options.get(option);
  }

  text(option: string): string | undefined {
    return this.all(option)?.at(-1);
  }

  required(option: string): string {
    const value = this.text(option);
    if (value === undefined) throw this.misuse(`--${option} is needed.`);
    return value;
  }

  number(option: string, least = 0): number | undefined {
    const value = this.text(option);
    if (value === undefined) return undefined;
    if (/^\d{1,15}$/.test(value) && Number(value) >= least) return Number(value);
    throw this.misuse(`--${option} takes a whole number from ${least}.`);
  }

  /** A seq, or a label, date or time for the server to look up. */
  seq(option: string): number | string | undefined {
    const value = this.text(option);
    if (value === undefined) return undefined;
    const seq = parseSeq(value);
    if (seq !== undefined) return seq;
    throw this.misuse(`--${option} takes a change's number, a label, or a date such as 2026-03-01.`);
  }

  choice<T extends string>(option: string, choices: readonly T[]): T | undefined {
    const value = this.text(option);
    if (value === undefined || choices.includes(value as T)) return value as T | undefined;
    throw this.misuse(`--${option} takes ${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}.`);
  }

  misuse(detail: string): CairnError {
    return usageError(this.command, detail);
  }

  cairn(): Cairn {
    return connect({ url: process.env.CAIRN_URL || (this.root && readState(this.root).url) });
  }

  /** Where the project is implied, its name means the checkout's project, even if another has that name by now. */
  cairnForProject(): Cairn {
    return this.root && !this.has("project") ? asSeenFrom(this.root, this.cairn()) : this.cairn();
  }

  projectName(): string {
    const name = this.text("project") ?? (this.root && readState(this.root).project);
    if (name) return name;
    throw this.misuse("Name the project with --project, or run this inside a checkout.");
  }

  /** The `--project` option to put in a command that a hint suggests, if one is needed. */
  projectFlag(): string {
    const name = this.text("project");
    return name && /^[\w.-]+$/.test(name) ? ` --project ${name}` : "";
  }

  project(): ProjectClient {
    const name = this.projectName();
    return this.cairnForProject().project(name);
  }

  async checkout(): Promise<Checkout> {
    const { Checkout } = await import("../client/checkout/checkout.ts");
    const checkout = Checkout.open(this.root ?? process.cwd(), { onProgress: progressBar() });
    if (this.isInProject()) return checkout;
    throw this.misuse(`This folder is not a checkout of ${this.projectName()}.`);
  }

  /** Runs `work` in the checkout and in each knowledge checkout inside it. With operands, only in those that hold the paths. */
  async inEach<Result extends object>(work: (checkout: Checkout, paths: string[]) => Promise<Result>) {
    const { across } = await import("../client/knowledge/across.ts");
    return across(await this.checkout(), this.paths(), work);
  }

  /** Makes the command about a loaded knowledge project, if all of these paths lie in it. */
  enterKnowledge(typed = this.operands): this {
    if (!this.root || this.has("project")) return this;
    const [folder = "", ...others] = new Set(typed.map((path) => this.path(path).split("/", 2).join("/")));
    const inner = join(this.root, folder);
    if (others.length === 0 && dirname(folder) === KNOWLEDGE_FOLDER && isCheckout(inner)) this.root = inner;
    return this;
  }

  /** The knowledge project that is named, or else the only one loaded here, or else the checkout's own. */
  async knowledge(): Promise<ProjectClient> {
    if (!this.root || this.has("project")) return this.project();
    const { knowledgeNames } = await import("../client/knowledge/loaded.ts");
    const [only, ...others] = knowledgeNames({ dir: this.root });
    const own = this.project();
    if (!only || (await own.state()).kind === "knowledge") return own;
    if (others.length === 0) return this.cairnForProject().project(only);
    throw this.misuse(`Name one with --project: ${[only, ...others].join(", ")}.`);
  }

  /** Whether the current folder is in a checkout of the project that the command is about. */
  isInProject(): boolean {
    return this.root !== undefined && this.rootOf(this.projectName()) !== undefined;
  }

  /** The checkout that the current folder is in, if it is one of this project. */
  rootOf(project: string): string | undefined {
    const { root } = this;
    return root && readState(root).project.toLowerCase() === project.toLowerCase() ? root : undefined;
  }

  /** A path as typed, restated from the project root. Outside a checkout it is taken to start there. */
  path(typed: string): string {
    if (typed === "") throw this.misuse("A path must not be empty.");
    const root = this.root && this.isInProject() ? this.root : undefined;
    const path = root
      ? relative(root, realLocation(root, typed))
      : relative("/project", resolve("/project", typed));
    if (path === ".." || path.startsWith("../")) throw this.misuse(`${typed} is outside the project.`);
    return path;
  }

  paths(): string[] {
    return this.operands.map((typed) => this.path(typed));
  }
}

/** Follows links among the folders above a path, but not the path itself, which may be a link to save. */
function realLocation(root: string, typed: string): string {
  const absolute = resolve(typed);
  if (absolute.startsWith(`${root}/`)) return absolute;
  const real = (path: string) => unlessMissing(() => realpathSync(path)) ?? path;
  return real(absolute) === root ? root : join(real(dirname(absolute)), basename(absolute));
}
