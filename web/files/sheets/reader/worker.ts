import { readWorkbook, type WorkbookRequest } from "./read-workbook.ts";

addEventListener("message", ({ data }: MessageEvent<WorkbookRequest>) => postMessage(readWorkbook(data)));
