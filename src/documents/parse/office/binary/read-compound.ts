import { type ReadContext, type Reading, Unreadable } from "../../reading.ts";
import { readXls } from "../sheets/xls.ts";
import { wrappedFile } from "./objects.ts";
import { readPowerPoint } from "./powerpoint.ts";
import { Storage } from "./storage.ts";
import { readSummary } from "./summary.ts";
import { readWord } from "./word.ts";

/** Reads the formats that are a compound file: DOC, XLS, PPT, MSG, and any Office file with a password. */
export async function readCompound(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const root = Storage.open(bytes);
  if (root.stream("EncryptedPackage") || root.stream("EncryptedSummary") || root.stream("\tDRMContent"))
    throw Unreadable.encrypted();
  if (root.stream("__properties_version1.0"))
    return (await import("../../mail/msg.ts")).readMsg(root, context);
  const { pages, ...metadata } = readSummary(root.stream("\u0005SummaryInformation"));
  if (root.stream("WordDocument")) return { ...readWord(root, context), count: pages, metadata };
  if (root.stream("Workbook") ?? root.stream("Book")) return { ...readXls(bytes, root, context), metadata };
  if (root.stream("PowerPoint Document")) return { ...readPowerPoint(root, context), metadata };
  const wrapped = wrappedFile(root);
  if (wrapped) return context.unwrap(wrapped);
  throw new Unreadable(
    "unsupported",
    "The file is a compound file, but not Word, Excel, PowerPoint or Outlook.",
  );
}
