import { openAsBlob, statSync } from "node:fs";
import { type Command, PROJECT_OPTION } from "../command.ts";

export const mend: Command = {
  name: "mend",
  summary: "Replace the server's damaged copy of a large file with yours",
  operands: "FILE",
  options: PROJECT_OPTION,
  examples: ["cairn mend ~/Downloads/report.pdf --project deal"],
  details: "FILE may lie anywhere and have any name: its bytes say which file it is. It makes no change.",
  async run(invocation) {
    const [file = ""] = invocation.operands;
    if (!statSync(file, { throwIfNoEntry: false })?.isFile())
      throw invocation.misuse(`${file} is not a file.`);
    const mended = await invocation.project().mend(await openAsBlob(file));
    const line = mended
      ? `Mended every version that has the bytes of ${file}.`
      : "The server's copy is sound.";
    return { data: { file, mended }, lines: [line] };
  },
};
