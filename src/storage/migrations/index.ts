import type { Migration } from "kysely";
import { bindAccessRules } from "./access.ts";
import { keepAnswers } from "./answers.ts";
import { addAuditConfirmation } from "./audit-confirmation.ts";
import { createChunkSampleTable } from "./chunk-samples.ts";
import { createCommentTables } from "./comments.ts";
import { createControlTables } from "./control.ts";
import { addCuratorShifts } from "./curator-shifts.ts";
import { keepDeletedProjects } from "./deleted-projects.ts";
import { createDiscardTable } from "./discards.ts";
import { createDocumentTables } from "./documents.ts";
import { createHistoryTables } from "./history.ts";
import { addLeases } from "./leases.ts";
import { createLedgerTables } from "./ledger.ts";
import { createOAuthTables } from "./oauth.ts";
import { addProjectTitles } from "./project-titles.ts";
import { createProposalTables } from "./proposals.ts";
import { createSignInTables } from "./sign-in.ts";
import { createSourceTables } from "./sources.ts";
import { createStorageMarkTable } from "./storage-mark.ts";
import { moveStrayTables } from "./stray-tables.ts";
import { addTextSums } from "./text-sums.ts";
import { recordUndos } from "./undos.ts";
import { createWebhookTables } from "./webhooks.ts";

/** Run in the order of their names, in one transaction. A released one is never edited: add the next. */
export const MIGRATIONS: Record<string, Migration> = {
  "001-control": { up: createControlTables },
  "002-ledger": { up: createLedgerTables },
  "003-documents": { up: createDocumentTables },
  "004-webhooks": { up: createWebhookTables },
  "005-sign-in": { up: createSignInTables },
  "006-history": { up: createHistoryTables },
  "007-sources": { up: createSourceTables },
  "008-audit-confirmation": { up: addAuditConfirmation },
  "009-discards": { up: createDiscardTable },
  "010-curator-shifts": { up: addCuratorShifts },
  "011-storage-mark": { up: createStorageMarkTable },
  "011-stray-tables": { up: moveStrayTables },
  "012-undos": { up: recordUndos },
  "013-answers": { up: keepAnswers },
  "014-access": { up: bindAccessRules },
  "015-deleted-projects": { up: keepDeletedProjects },
  "016-text-sums": { up: addTextSums },
  "017-leases": { up: addLeases },
  "018-oauth": { up: createOAuthTables },
  "019-chunk-samples": { up: createChunkSampleTable },
  "020-proposals": { up: createProposalTables },
  "021-comments": { up: createCommentTables },
  "022-project-titles": { up: addProjectTitles },
};
