/// <reference types="node" preserve="true" />
export type { Actor, Role } from "../model/access.ts";
export type {
  AddedMember,
  Identity,
  Invitation,
  IssuedToken,
  Member,
  MemberList,
  NewToken,
  PersonList,
  Token,
} from "../model/api/access.ts";
export type { Change, ChangePage, ChangeSet, FileChange, Receipt } from "../model/api/changes.ts";
export type { Compacted, Forked, Purged } from "../model/api/epochs.ts";
export type {
  Blame,
  CatchUp,
  Diff,
  DiffEdit,
  DiffHunk,
  FileDiff,
  FolderEntry,
  Listing,
  LogPage,
  Restore,
  RunSummary,
  Summary,
  TakenBack,
  Undo,
} from "../model/api/history.ts";
export type { Contract, Deletion, ProjectKind, ProjectState, ProjectSummary } from "../model/api/projects.ts";
export type {
  Excerpt,
  FindReply,
  FindRequest,
  GrepReply,
  GrepRequest,
  Unsearched,
} from "../model/api/search.ts";
export type { AddedWebhook, Delivery, NewWebhook, Webhook, WebhookEvent } from "../model/api/webhooks.ts";
export type {
  PageCitation,
  PageEntry,
  PageList,
  Standing,
  WikiIndex,
  WikiPage,
  WikiReport,
  WikiSource,
} from "../model/api/wiki.ts";
export type { ManifestEntry } from "../model/document.ts";
export {
  CairnError,
  type Clash,
  type Conflict,
  type ErrorCode,
  type Problem,
  type Violation,
} from "../model/errors.ts";
export type { Access } from "./access.ts";
export type { Cairn } from "./cairn.ts";
export { Checkout, type CheckoutOptions, type Status } from "./checkout/checkout.ts";
export type { Resolution, Resolved, ResolveOptions } from "./checkout/conflicts/resolve.ts";
export { findIn, grepIn } from "./checkout/edits/search.ts";
export type { SubmitOptions, Submitted } from "./checkout/sync/submit.ts";
export type { Synced } from "./checkout/sync/sync.ts";
export { type ConnectOptions, connect } from "./connect.ts";
export { createFrom } from "./create-from.ts";
export type { ParsedText } from "./files/parsed-text.ts";
export type { FileStream } from "./files/read-stream.ts";
export type { Updated, UpdateOptions } from "./files/text.ts";
export type { Content, UploadOptions, WriteOptions } from "./files/upload.ts";
export type { FollowOptions } from "./follow.ts";
export { createFromGit, type ImportOptions } from "./import/create-from-git.ts";
export { across } from "./knowledge/across.ts";
export { diffAcross } from "./knowledge/diff.ts";
export { checkOutWith } from "./knowledge/loaded.ts";
export { askAcross, findAcross, grepAcross } from "./knowledge/search.ts";
export type { Progress } from "./large-files.ts";
export type { ProjectClient } from "./project-client.ts";
export type { LogQuery } from "./project-history.ts";
