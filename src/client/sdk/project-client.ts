import type { IssuedCredential } from "../../api/access.ts";
import type { Answer, AskRequest } from "../../api/ask.ts";
import type { Compacted, Forked, Purged, PurgePreview } from "../../api/epochs.ts";
import type { AddedMember, Member, MemberList } from "../../api/members.ts";
import type { Deletion, ProjectState } from "../../api/projects.ts";
import type { FindReply, FindRequest, GrepReply, GrepRequest } from "../../api/search.ts";
import type { OneTimeLink } from "../../api/sign-in.ts";
import type { Role } from "../../model/access.ts";
import { isAbsent } from "../../model/errors.ts";
import type { Change, ChangePage, ChangeSet, FileChange, Receipt } from "../../model/schemas/changes.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import type { Excerpt, ExcerptQuery } from "../../model/schemas/excerpt.ts";
import { WikiClient } from "../wiki.ts";
import { type ParsedText, readParsed } from "./files/parsed-text.ts";
import { type FileStream, readStream } from "./files/read-stream.ts";
import { decodeText, type Edit, type Updated, type UpdateOptions, update } from "./files/text.ts";
import { type Content, mend, type UploadOptions, upload, type WriteOptions } from "./files/upload.ts";
import { type FollowOptions, follow } from "./follow.ts";
import { type Call, type Connection, idempotencyKey, isPassing } from "./http/connection.ts";
import { encodePath } from "./http/encode-path.ts";
import { bytesOf } from "./http/transport.ts";
import { ProjectHistory } from "./project-history.ts";
import { WebhookClient } from "./webhooks.ts";

/** One project over HTTP, with no checkout. */
export class ProjectClient extends ProjectHistory {
  readonly name: string;
  readonly connection: Connection;

  constructor(connection: Connection, name: string) {
    super();
    this.connection = connection;
    this.name = name;
  }

  state(): Promise<ProjectState> {
    return this.call("GET", "");
  }

  /**
   * It can be brought back with `undeleteProject` for 30 days, unless `now` erases it.
   * Never sent twice, since the name may be another project's by then. After a lost reply it looks instead.
   */
  delete({ now }: { now?: boolean } = {}): Promise<Partial<Deletion>> {
    return this.call<Deletion>("DELETE", "", { query: { now: now || undefined }, once: true }).catch(
      async (error) => {
        if (!isPassing(error) || !isAbsent(await this.state().catch((cause) => cause))) throw error;
        return {};
      },
    );
  }

  /**
   * Makes one change, whole or not at all. It is sent again after a failure, and still applies once.
   * @example await project.commit({ message: "Log the call", files: [{ path: "log.md", append: "Called.\n" }] });
   */
  commit(changeSet: ChangeSet, { id }: { id?: string } = {}): Promise<Receipt> {
    return this.call("POST", "/changes", { json: changeSet, headers: idempotencyKey(id) });
  }

  /** A file's real bytes, and the seq to give as `base` with an edit of them. */
  read(path: string, { at }: { at?: number } = {}): Promise<{ bytes: Uint8Array; seq: number }> {
    const call = { method: "GET", path: this.route(`/files/${encodePath(path)}`), query: { at } };
    return this.connection.request(call, async (response) => ({
      bytes: await bytesOf(response),
      seq: Number(response.header("cairn-seq")),
    }));
  }

  /** The same for a file in UTF-8. */
  async readText(path: string, options: { at?: number } = {}): Promise<{ text: string; seq: number }> {
    const { bytes, seq } = await this.read(path, options);
    return { text: decodeText(path, bytes), seq };
  }

  /** A file of any size. After a broken connection it carries on where it was, in the same version. */
  readStream(path: string, options: { at?: number; signal?: AbortSignal } = {}): Promise<FileStream> {
    return readStream(this.connection, this.route(`/files/${encodePath(path)}`), options);
  }

  /** A document's parse status and text at a seq. Undefined for a file that needs no parsing. */
  parsed(path: string, options: { at: number; maxBytes?: number }): Promise<ParsedText | undefined> {
    return readParsed(this.connection, this.route("/texts"), path, options);
  }

  /** Where a signed-in browser gets a file's bytes, or a folder as a zip. It carries no token. */
  downloadUrl(path: string, { at, zip = false }: { at?: number; zip?: boolean } = {}): string {
    const rest = (zip ? "/zip" : "/files") + (path && `/${encodePath(path)}`);
    return this.connection.url + this.route(rest) + (at === undefined ? "" : `?at=${at}`);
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
    return follow(this.connection, this.route("/changes"), options);
  }

  /** Matching lines of notes and parsed text, at the head. */
  grep(request: GrepRequest): Promise<GrepReply> {
    return this.call("POST", "/grep", { json: request });
  }

  /** The documents that best answer a question, each with its best passages. */
  find(request: FindRequest): Promise<FindReply> {
    return this.call("POST", "/find", { json: request });
  }

  /** An answer with checked citations, by the server's model. Without one, `answer` is null. */
  ask(request: AskRequest): Promise<Answer> {
    return this.call("POST", "/ask", { json: request, once: true });
  }

  /** A page or some lines of the text that `grep` searches: a note, or a document's parsed text. */
  excerpt(path: string, query: ExcerptQuery = {}): Promise<Excerpt> {
    return this.call("GET", `/excerpts/${encodePath(path)}`, { query });
  }

  /** A page of the outbox, oldest first. */
  changes(query: { since?: number; limit?: number } = {}): Promise<ChangePage> {
    return this.call("GET", "/changes", { query });
  }

  /** The last change that this actor has looked at, in any sandbox. */
  async cursor(): Promise<number> {
    return (await this.call<{ seq: number }>("GET", "/cursor")).seq;
  }

  async moveCursor(seq: number): Promise<void> {
    await this.call("PUT", "/cursor", { json: { seq } });
  }

  /** Moves older history into the archive now. */
  compact(): Promise<Compacted> {
    return this.call("POST", "/compact", { headers: idempotencyKey() });
  }

  /** Removes a file or folder from all of history. It cannot be undone. */
  purge(path: string): Promise<Purged> {
    return this.call("POST", "/purge", { json: { path }, headers: idempotencyKey() });
  }

  /** What a purge of `path` would remove. It removes nothing. */
  previewPurge(path: string): Promise<PurgePreview> {
    return this.call("GET", "/purge", { query: { path } });
  }

  /** Copies the project, with its history up to `at`, into a new one. */
  fork(name: string, { at }: { at?: number } = {}): Promise<Forked> {
    return this.call("POST", "/forks", { json: { name, at }, headers: idempotencyKey() });
  }

  contract(): Promise<Contract> {
    return this.call("GET", "/contract");
  }

  amendContract(amendment: Partial<Contract>): Promise<Contract> {
    return this.call("PATCH", "/contract", { json: amendment });
  }

  async members(): Promise<Member[]> {
    return (await this.memberList()).members;
  }

  /** With the admins and, for an owner, the open invitations and the wikis that follow. */
  memberList(): Promise<MemberList> {
    return this.call("GET", "/members");
  }

  /** Adds a member, or changes a role. */
  addMember(name: string, role: Role): Promise<AddedMember> {
    return this.call("PUT", `/members/${encodeURIComponent(name)}`, {
      json: { role },
      headers: idempotencyKey(),
    });
  }

  /** Fails unless the person is a member. */
  changeRole(name: string, role: Role): Promise<Member> {
    return this.call("PATCH", `/members/${encodeURIComponent(name)}`, { json: { role } });
  }

  /** Takes this token's person, and their agents, out of the project. */
  async leave(): Promise<void> {
    await this.call("DELETE", "/membership", { once: true });
  }

  revokeInvitation(id: string): Promise<void> {
    return this.connection.remove(this.route(`/invitations/${encodeURIComponent(id)}`));
  }

  /** A one-time link by which a person joins in the web app. */
  invite(role: Role): Promise<OneTimeLink> {
    return this.call("POST", "/invitations", { json: { role }, headers: idempotencyKey() });
  }

  removeMember(name: string): Promise<void> {
    return this.connection.remove(this.route(`/members/${encodeURIComponent(name)}`));
  }

  get webhooks(): WebhookClient {
    return new WebhookClient(this.connection, this.route("/webhooks"));
  }

  /** For a knowledge project: its index, links, citations and sources. */
  get wiki(): WikiClient {
    return new WikiClient(this.connection, this.route("/wiki"));
  }

  /** A short-lived stand-in for the token, good for this project alone. */
  credential(): Promise<IssuedCredential> {
    return this.call("POST", "/credentials");
  }

  /** The path of the project's repository on the server. */
  get gitPath(): string {
    return `/git/${encodeURIComponent(this.name)}.git`;
  }

  route(rest: string): string {
    return `/api/v1/projects/${encodeURIComponent(this.name)}${rest}`;
  }

  call<T>(method: string, rest: string, options: Partial<Call> = {}): Promise<T> {
    return this.connection.json({ method, path: this.route(rest), ...options });
  }
}
