import type { Forked, Purged, PurgePreview } from "../../api/epochs.ts";
import type { Listing } from "../../api/history.ts";
import type { AddedMember, Member } from "../../api/members.ts";
import type { Deletion } from "../../api/projects.ts";
import type { OneTimeLink } from "../../api/sign-in.ts";
import type { Role } from "../../model/access.ts";
import { type CairnError, hasCode, isAbsent } from "../../model/errors.ts";
import type { Change, ChangeSet, FileChange, Receipt } from "../../model/schemas/changes.ts";
import { type CallInput, type CallOptions, withMethodsOf } from "./api-client.ts";
import { CommentClient, LabelClient } from "./comments.ts";
import { type ParsedText, readParsed } from "./files/parsed-text.ts";
import { type FileStream, readStream } from "./files/read-stream.ts";
import { decodeText, type Edit, type Updated, type UpdateOptions, update } from "./files/text.ts";
import { type Content, mend, type UploadOptions, upload, type WriteOptions } from "./files/upload.ts";
import { type FollowOptions, follow } from "./follow.ts";
import type { Connection } from "./http/connection.ts";
import { isTransient } from "./http/retry.ts";
import { bytesOf } from "./http/transport.ts";
import { WebhookClient } from "./webhooks.ts";
import { WikiClient } from "./wiki.ts";

export type LogQuery = NonNullable<CallInput<"log">["query"]>;

/**
 * One project over HTTP, with no checkout. Paths run from the project root.
 * Methods such as `commit`, `log` and `grep` are derived from the endpoints in `src/api` that name them in `sdk`.
 */
export class ProjectClient extends withMethodsOf("project") {
  constructor(
    connection: Connection,
    readonly name: string,
  ) {
    super(connection, { project: name });
  }

  /** Deletes the project. `undeleteProject` can bring it back for 30 days, unless `now` erases it. */
  delete({ now }: { now?: boolean } = {}): Promise<Partial<Deletion>> {
    return this.call("deleteProject", { query: { now: now || undefined } }).catch(async (error) => {
      // It is never sent twice, since the name may be another project's by then. If it is gone, it has worked.
      if (!isTransient(error) || !isAbsent(await this.state().catch((cause) => cause))) throw error;
      return {};
    });
  }

  /** A page of a folder, by default the root. `recursive` lists the files at every depth instead. */
  list(path = "", query: CallInput<"listRoot">["query"] = {}): Promise<Listing> {
    return path === ""
      ? this.call("listRoot", { query })
      : this.call("listFolder", { params: { path }, query });
  }

  /** The files and folders whose path holds every word of `q`, best first. */
  matchNames(q: string, { limit, signal }: { limit?: number; signal?: AbortSignal } = {}): Promise<Listing> {
    return this.call("matchNames", { query: { q, limit }, signal });
  }

  /** A file's real bytes, and the seq to give as `base` with an edit of them. */
  read(path: string, { at }: { at?: number | string } = {}): Promise<{ bytes: Uint8Array; seq: number }> {
    const request = this.requestFor("readFile", { params: { path }, query: { at } });
    return this.connection.request(request, async (response) => ({
      bytes: await bytesOf(response),
      seq: Number(response.header("cairn-seq")),
    }));
  }

  /** The text of a file in UTF-8, and the seq to give as `base` with an edit of it. */
  async readText(
    path: string,
    options: { at?: number | string } = {},
  ): Promise<{ text: string; seq: number }> {
    const { bytes, seq } = await this.read(path, options);
    return { text: decodeText(path, bytes), seq };
  }

  /** A file of any size. After a broken connection it carries on where it was, in the same version. */
  readStream(
    path: string,
    options: { at?: number | string; signal?: AbortSignal } = {},
  ): Promise<FileStream> {
    return readStream(this, path, options);
  }

  /** A document's parse status and text at a seq. Undefined for a file that needs no parsing. */
  parsed(path: string, options: { at: number | string; maxBytes?: number }): Promise<ParsedText | undefined> {
    return readParsed(this, path, options);
  }

  /** Where a signed-in browser gets a file's bytes, or a folder as a zip. It carries no token. */
  downloadUrl(path: string, { at, zip = false }: { at?: number | string; zip?: boolean } = {}): string {
    const asZip = path === "" ? "zipProject" : "zipFolder";
    const request = this.requestFor(zip ? asZip : "readFile", { params: { path }, query: { at } });
    return this.connection.urlOf(request);
  }

  /**
   * Edits a text file as if nobody else were writing: `edit` runs again whenever the file changed meanwhile.
   * @example await project.update("count.txt", (text = "0") => `${Number(text) + 1}`);
   */
  update(path: string, edit: Edit, options: UpdateOptions = {}): Promise<Updated> {
    return update(this, path, edit, options);
  }

  /** Makes content of any size ready, in constant memory, and returns its entry for the `files` of a `commit`. */
  upload(path: string, content: Content, options: UploadOptions = {}): Promise<FileChange> {
    return upload(this, path, content, options);
  }

  /** Puts a sound copy of a large file in place of a damaged or missing one. It makes no change. False if none was needed. */
  mend(content: Blob): Promise<boolean> {
    return mend(this, content);
  }

  /** Where a signed-in browser gets a proposed file's bytes. It carries no token. */
  proposedFileUrl(id: string, path: string, query: { revision?: number } = {}): string {
    return this.connection.urlOf(this.requestFor("readProposedFile", { params: { id, path }, query }));
  }

  /** A proposed file's real bytes, as it would land now. */
  readProposed(id: string, path: string, query: { revision?: number } = {}): Promise<Uint8Array> {
    return this.connection.request(
      this.requestFor("readProposedFile", { params: { id, path }, query }),
      bytesOf,
    );
  }

  /** Like `commit`, but the change waits for a person. `proposal` is its id, unless it would change nothing. */
  async propose(changeSet: ChangeSet, options?: CallOptions): Promise<{ proposal?: string }> {
    try {
      await this.commit({ ...changeSet, propose: true }, options);
      return {};
    } catch (error) {
      if (!hasCode(error, "proposed")) throw error;
      return { proposal: (error as CairnError).proposal };
    }
  }

  /** Uploads one file and commits it. Replacing a file needs `base` or `overwrite`. */
  async write(path: string, content: Content, options: WriteOptions = {}): Promise<Receipt> {
    const { message = `Write ${path}`, run, base, create, overwrite, executable } = options;
    const file = await this.upload(path, content, options);
    options.signal?.throwIfAborted();
    return this.commit({ message, run, files: [{ ...file, base, create, overwrite, executable }] });
  }

  /**
   * Each change as it lands, once and in order, across lost connections and server restarts.
   * @example for await (const change of project.follow({ since: 0, signal })) console.log(change.paths);
   */
  follow(options: FollowOptions = {}): AsyncGenerator<Change, void> {
    return follow(this, options);
  }

  /** The last change that this actor has looked at, in any sandbox. */
  async cursor(): Promise<number> {
    return (await this.call("readCursor")).seq;
  }

  /** Marks the changes up to `seq` as seen, for `catchUp` and `summary`. */
  async moveCursor(seq: number): Promise<void> {
    await this.call("moveCursor", { body: { seq } });
  }

  /** Removes a file or folder from all of history. It cannot be undone. */
  purge(path: string): Promise<Purged> {
    return this.call("purge", { body: { path } });
  }

  /** What a purge of `path` would remove. It removes nothing. */
  previewPurge(path: string): Promise<PurgePreview> {
    return this.call("previewPurge", { query: { path } });
  }

  /** Copies the project, with its history up to `at`, into a new one. */
  fork(name: string, { at }: { at?: number | string } = {}): Promise<Forked> {
    return this.call("fork", { body: { name, at } });
  }

  /** The members and their roles. `memberList` also gives admins and invitations. */
  async members(): Promise<Member[]> {
    return (await this.memberList()).members;
  }

  /** Adds a member, or changes a role. */
  addMember(name: string, role: Role): Promise<AddedMember> {
    return this.call("addMember", { params: { name }, body: { role } });
  }

  /** Changes a role. Fails unless the person is a member. */
  changeRole(name: string, role: Role): Promise<Member> {
    return this.call("changeRole", { params: { name }, body: { role } });
  }

  /** A one-time link by which a person joins in the web app. */
  invite(role: Role): Promise<OneTimeLink> {
    return this.call("invite", { body: { role } });
  }

  /** Gives the project another name, and returns its client under that name. */
  async rename(name: string, { title }: { title?: string } = {}): Promise<ProjectClient> {
    await this.call("renameProject", { body: { name, title } });
    return new ProjectClient(this.connection, name);
  }

  get comments(): CommentClient {
    return new CommentClient(this.connection, { project: this.name });
  }

  get labels(): LabelClient {
    return new LabelClient(this.connection, { project: this.name });
  }

  get webhooks(): WebhookClient {
    return new WebhookClient(this.connection, { project: this.name });
  }

  /** For a knowledge project: its index, links, citations and sources. */
  get wiki(): WikiClient {
    return new WikiClient(this.connection, { project: this.name });
  }

  /** The path of the project's repository on the server. */
  get gitPath(): string {
    return `/git/${encodeURIComponent(this.name)}.git`;
  }

  /** The path of one of the project's HTTP routes, such as `/changes`. */
  route(rest: string): string {
    return this.requestFor("readProject").path + rest;
  }
}
