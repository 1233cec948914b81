import { withMethodsOf } from "./api-client.ts";

/** One project's comments. */
export class CommentClient extends withMethodsOf("project.comments") {}

/** One project's labels. */
export class LabelClient extends withMethodsOf("project.labels") {}
