import { CairnError } from "../../model/errors.ts";

/** An edit that is sent back to the model to be corrected. */
export class EditRefused extends CairnError {
  constructor(detail: string) {
    super("invalid", detail, { hint: "Correct the edit." });
  }
}

/** The model did not finish a batch within its budget. */
export class BatchFailed extends CairnError {
  constructor(detail: string) {
    super("failed", detail, {
      hint: "Nothing of this batch was saved. Run `cairn curate` again, or add --skip to pass over it.",
    });
  }
}
