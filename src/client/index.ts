/// <reference types="node" preserve="true" />

export type { Identity, IssuedToken, NewToken, Token } from "../api/access.ts";
export type { CommentPage, Inbox, InboxItem, NewComment } from "../api/comments.ts";
export type { Compacted, Forked, Purged } from "../api/epochs.ts";
export type {
  Blame,
  CatchUp,
  FolderEntry,
  Listing,
  LogPage,
  RunSummary,
  Summary,
} from "../api/history.ts";
export type { Label } from "../api/labels.ts";
export type { AddedMember, Invitation, Member, MemberList, PersonList } from "../api/members.ts";
export type { Deletion, ProjectState, ProjectSummary } from "../api/projects.ts";
export type { Accepted, ProposalDiff, ProposalPage } from "../api/proposals.ts";
export type { FindReply, FindRequest, GrepReply, GrepRequest, Unsearched } from "../api/search.ts";
export type { Restore, TakenBack, Undo } from "../api/undo.ts";
export type {
  AddedWebhook,
  Delivery,
  NewWebhook,
  Webhook,
  WebhookEvent,
  WebhookProjectEvent,
} from "../api/webhooks.ts";
export type {
  PageCitation,
  PageEntry,
  PageList,
  Standing,
  WikiIndex,
  WikiPage,
  WikiReport,
  WikiSource,
} from "../api/wiki.ts";
export type { Actor, Role } from "../model/access.ts";
export type { ManifestEntry } from "../model/document.ts";
export {
  CairnError,
  type Clash,
  type Conflict,
  type ErrorCode,
  type Problem,
  type Violation,
} from "../model/errors.ts";
export type { Change, ChangePage, ChangeSet, FileChange, Receipt } from "../model/schemas/changes.ts";
export type { Comment, CommentReply, CommentSummary } from "../model/schemas/comments.ts";
export type { Contract, ProjectKind } from "../model/schemas/contract.ts";
export type { Diff, DiffEdit, DiffHunk, FileDiff } from "../model/schemas/diff.ts";
export type { EventPage, ProjectEvent } from "../model/schemas/events.ts";
export type { Excerpt } from "../model/schemas/excerpt.ts";
export type { Proposal } from "../model/schemas/proposals.ts";
export { Checkout, type CheckoutOptions, type Status } from "./checkout/checkout.ts";
export type { Resolution, Resolved, ResolveOptions } from "./checkout/conflicts/resolve.ts";
export { findIn, grepIn } from "./checkout/edits/search.ts";
export type { SubmitOptions, Submitted } from "./checkout/sync/submit.ts";
export type { Synced } from "./checkout/sync/sync.ts";
export { createFrom } from "./import/create-from.ts";
export { createFromGit, type ImportOptions } from "./import/create-from-git.ts";
export { across } from "./knowledge/across.ts";
export { diffAcross } from "./knowledge/diff.ts";
export { checkOutWith } from "./knowledge/loaded.ts";
export { askAcross, excerptAcross, findAcross, grepAcross } from "./knowledge/search.ts";
export type { Access, Cairn } from "./sdk/cairn.ts";
export { type ConnectOptions, connect } from "./sdk/connect.ts";
export type { ParsedText } from "./sdk/files/parsed-text.ts";
export type { FileStream } from "./sdk/files/read-stream.ts";
export type { Updated, UpdateOptions } from "./sdk/files/text.ts";
export type { Content, UploadOptions, WriteOptions } from "./sdk/files/upload.ts";
export type { FollowOptions } from "./sdk/follow.ts";
export type { Progress } from "./sdk/large-files.ts";
export type { LogQuery, ProjectClient } from "./sdk/project-client.ts";
