// The server words its errors for programs and the command line. These are the words for everyone else.
import type { ErrorCode } from "../../src/model/errors.ts";

export interface Words {
  message: string;
  hint: string;
}

/** What marks a sentence as being for programs: a command, an option, a route, a header, a pattern or a key. */
export const FOR_PROGRAMS =
  /`|(^|\s)--\w|\/api\/|\bX-\w+-|\*\*|\b(HTTP|LFS|API|JSON|Git|Idempotency|[Ss]eq|submit|header|route|request|base|blob|pointer|epoch|replica|credential|(max|archive|compact)[A-Z]\w+|CAIRN_\w+|E[A-Z]{4,})\b|^[\w.]+: /;

const RELOAD = "Reload the page, and try again.";
const TELL_ADMIN = "Try again. If it keeps happening, tell the admin of this server.";
const ANOTHER_NAME = "Choose another name.";

/** For an error of which nothing plain is left. */
export const BY_CODE: Record<ErrorCode, Words> = {
  failed: { message: "Something went wrong.", hint: TELL_ADMIN },
  damaged: {
    message: "The stored file is damaged.",
    hint: "Upload a sound copy, or restore an earlier version.",
  },
  "not-found": { message: "That is not there.", hint: "" },
  exists: { message: "That is there already.", hint: ANOTHER_NAME },
  diverged: { message: "This project's history is no longer the one that this page shows.", hint: RELOAD },
  invalid: { message: "That cannot be taken as it is.", hint: "" },
  conflict: { message: "Someone else has changed this too.", hint: "Look at their change, then try again." },
  "stale-base": { message: "This has changed since you opened it.", hint: RELOAD },
  unauthorized: { message: "You are no longer signed in.", hint: "Sign in again." },
  forbidden: { message: "You may not do that.", hint: "Ask an owner of the project." },
  contract: { message: "The project's rules do not allow that.", hint: "Fix that, then try again." },
  unavailable: { message: "The server is busy.", hint: "Try again shortly." },
  proposed: { message: "This waits for someone's approval.", hint: "You can follow it under Proposals." },
};

const RAISE_LIMIT = "An owner can raise the limit under Settings, Rules.";
const IN_PARTS = { reason: "it is too much for one change", hint: "Try fewer files at a time." };
const FULL = { reason: "the project is full", hint: `Delete some files. ${RAISE_LIMIT}` };

/** By the rule that a file breaks. Without a `reason`, the server's own is shown. */
export const BY_RULE: Record<string, { reason?: string; hint: string }> = {
  path: { reason: "its name is too long, or cannot be used there", hint: ANOTHER_NAME },
  reserved: { reason: "that name is kept for Cairn's own use", hint: ANOTHER_NAME },
  "name-collision": {
    reason: "another name here differs from it only in capital letters or in how an accent is stored",
    hint: ANOTHER_NAME,
  },
  secrets: { hint: "Take it out: everyone in the project could read it." },
  protected: { hint: "Ask an owner to make this change." },
  "git-file": { reason: "it would change how the project stores files", hint: ANOTHER_NAME },
  maxFiles: { ...FULL, reason: "the project has as many files as it may" },
  maxTreeBytes: FULL,
  maxLfsBytes: { ...FULL, hint: `Settings, Storage shows what takes most space. ${RAISE_LIMIT}` },
  maxFileBytes: { reason: "it is larger than a file may be", hint: RAISE_LIMIT },
  maxTextBytes: { reason: "it is larger than a text may be", hint: RAISE_LIMIT },
  maxPageBytes: { reason: "it is longer than a page may be", hint: "Split it into several pages." },
  "page-type": {
    reason: "a wiki holds only pages and their attachments",
    hint: "Add it to a project of files.",
  },
  evidence: {
    reason: "it cites a file that is not there, or that you may not read",
    hint: "Fix the marked line.",
  },
  "request-size": IN_PARTS,
  work: IN_PARTS,
};

/** Errors that people meet in ordinary work, and that leaving sentences out would not make plain. */
export const REWORDED: [RegExp, Words][] = [
  [/^This needs the role owner/, { message: "Only an owner of the project may do that.", hint: "" }],
  [
    /^This needs the role write/,
    { message: "You may read this project, but not change it.", hint: "Ask an owner to make you an Editor." },
  ],
  [/^The (token|credential|request has no token)/, BY_CODE.unauthorized],
  [
    /^The name or the password is wrong\./,
    { message: "$&", hint: "If you forgot it, ask the admin for a reset link." },
  ],
  [
    /^The current password is wrong\./,
    { message: "$&", hint: "If you forgot it, ask the admin for a reset link." },
  ],
  [/^A project must keep an owner\./, { message: "$&", hint: "Make someone else an Owner first." }],
  [/^Another project is named .* now\./, { message: "$&", hint: "Rename that one first." }],
  [
    /^The label (.*) names change \d+ already/,
    { message: "There is a label $1 already.", hint: ANOTHER_NAME },
  ],
  [/^There is no change to label yet\./, { message: "$&", hint: "Add some files first." }],
  [
    /^The files of change (\d+) are past archiveDays/,
    { message: "The files of change $1 are older than this project keeps.", hint: "Choose a later version." },
  ],
  [/^Change \d+ is past the newest/, BY_CODE.diverged],
  [
    /^There is no (file(?: or folder)? ".*") at change \d+/,
    { message: "There is no $1 in this version.", hint: "" },
  ],
  [/^Conflict in (.*?)\. Both /, { ...BY_CODE.conflict, message: "Someone else has changed $1 too." }],
  [/^The project has moved on/, BY_CODE["stale-base"]],
  [
    /^Proposal \w+ is at revision/,
    { message: "Its author has revised this proposal.", hint: "Read it again first." },
  ],
  [/^Proposal \w+ has been (.*)/, { message: "This proposal has been $1", hint: "" }],
  [/^Proposal \w+ waits/, BY_CODE.proposed],
  [
    /^The pattern is not valid/,
    { message: "That is no regular expression.", hint: "Untick that box to search for the text as it is." },
  ],
  [
    /^(\S+) is a private, loopback or link-local address/,
    {
      message: "$1 is inside a private network.",
      hint: "Use a public address, or ask the admin to allow this one.",
    },
  ],
  // A field of a form that the API's schema refuses.
  [
    /^(\w+)\S*: Too big: expected string to have <=(\d+)/,
    { message: "The $1 is too long.", hint: "Shorten it." },
  ],
  [/^(\w+)\S*: Too small: expected string to have >=(\d+)/, { message: "The $1 is too short.", hint: "" }],
  [
    /^\S+: Too big: expected \w+ to be <=(\d+)/,
    { message: "A number is too large: the most is $1.", hint: "" },
  ],
  [/^\S+: Too small: expected number/, { message: "A number is too small.", hint: "" }],
  [/^url: /, { message: "That is no web address.", hint: "It starts with https://." }],
  [/^\S+: has too many wildcards/, { message: "A line has too many stars.", hint: "Name a folder instead." }],
  [/^(name|title|password|text|message|reason): (must [^`;]*?)[.;]/, { message: "The $1 $2.", hint: "" }],
];
