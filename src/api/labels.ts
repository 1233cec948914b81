import { z } from "zod";
import { isLabelName, MAX_LABEL_LENGTH } from "../model/moment.ts";
import { Actor, Seq, SeqAt, Time } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";

const LabelName = z
  .string()
  .refine(
    isLabelName,
    `must be up to ${MAX_LABEL_LENGTH} letters, digits, spaces or . _ + -, and must not read as a number, a date or a range`,
  );

export const NewLabel = z.strictObject({
  name: LabelName,
  at: SeqAt.optional().describe("The change to name; by default the head"),
});

export const Label = z.object({ name: z.string(), seq: Seq, actor: Actor, time: Time });
export type Label = z.infer<typeof Label>;

export const LabelList = z.object({ labels: z.array(Label) });

const LABELS = `${PROJECT}/labels`;

export const labelEndpoints = {
  addLabel: {
    method: "POST",
    path: LABELS,
    needs: "write",
    summary: "Give a change a name",
    description: "Its files then stay readable past `archiveDays`. A label never moves.",
    body: NewLabel,
    mayRerun: true,
    reply: Label,
    status: 201,
    sdk: "project.labels.add",
  },

  listLabels: {
    method: "GET",
    path: LABELS,
    needs: "read",
    summary: "List the labels, those of the newest changes first",
    reply: LabelList,
    sdk: "project.labels.list",
  },

  removeLabel: {
    method: "DELETE",
    path: `${LABELS}/{name}`,
    needs: "write",
    summary: "Remove a label",
    description: "An agent may remove only its own.",
    retry: "with-key",
    reply: Label,
    sdk: "project.labels.remove",
  },
} as const satisfies Endpoints;
