import { runInNewContext } from "node:vm";
import * as sheetjs from "@e965/xlsx";
import * as codePages from "@e965/xlsx/dist/cpexcel.full.mjs";

// Older files keep their text in the code page of the machine that wrote them.
sheetjs.set_cptable(codePages);

export { sheetjs };

/** Far more than a sound file needs, even on a busy machine. */
const TIME_LIMIT = { baseMs: 15_000, msPerByte: 0.03 };

/** The library loops without end on some damaged files, which would otherwise use up the parser's whole time. */
export function inTime<Result>(bytes: Buffer, read: () => Result): Result {
  return runInNewContext(
    "read()",
    { read },
    { timeout: Math.ceil(TIME_LIMIT.baseMs + TIME_LIMIT.msPerByte * bytes.length) },
  );
}
