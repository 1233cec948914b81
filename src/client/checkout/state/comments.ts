// The open comments as the server last told of them, so that `status` needs no request.
import type { Comment, CommentSummary } from "../../../model/schemas/comments.ts";
import { quietly, readText, readWholeJson, removeFile, replaceFile } from "../../../system/files.ts";
import type { ProjectClient } from "../../sdk/project-client.ts";
import { ownFolder } from "./state.ts";

/** Both keys are absent while no comment is open. */
export interface OpenComments {
  openComments?: number;
  /** The latest few, cut short. */
  comments?: (Comment & { project: string })[];
}

const fileOf = (root: string) => `${ownFolder(root)}/comments.json`;

/** It is only a reminder, so failing to write it fails no command. */
export function keepComments(root: string, project: string, summary: CommentSummary | undefined): void {
  const comments = summary?.comments.map((comment) => ({ ...comment, project }));
  const text = summary?.openComments ? JSON.stringify({ ...summary, comments }) : undefined;
  if (text !== readText(fileOf(root)))
    quietly(() => (text ? replaceFile(fileOf(root), text) : removeFile(fileOf(root))));
}

export function keptComments(root: string): OpenComments {
  const kept = readWholeJson<OpenComments>(fileOf(root));
  return Array.isArray(kept?.comments) ? kept : {};
}

/** For after a command that has added or resolved one. */
export async function refreshComments(root: string, project: ProjectClient): Promise<void> {
  await project.comments.summary().then(
    (summary) => keepComments(root, project.name, summary),
    () => {},
  );
}
