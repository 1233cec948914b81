import loadEngine from "@ironcalc/wasm";
import engineUrl from "../../../../node_modules/@ironcalc/wasm/wasm_bg.wasm";
import { readWorkbook, type WorkbookRequest } from "./read-workbook.ts";

addEventListener("message", ({ data }: MessageEvent<WorkbookRequest>) => {
  readWorkbook(data, () => loadEngine({ module_or_path: engineUrl })).then(
    (book) => postMessage(book),
    reportError,
  );
});
