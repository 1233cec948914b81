import { type Command, PROJECT_OPTION } from "../command.ts";
import { listed } from "../format.ts";

const download: Command = {
  name: "download",
  summary: "Replace pointers with the real files",
  operands: "PATH…",
  options: PROJECT_OPTION,
  examples: ['cairn download "filings/Q3 [final].pdf"', "cairn download filings"],
  details:
    "A download that is cut short carries on where it stopped. Later syncs keep downloaded files up to date, and download a downloaded folder's new files, until `cairn evict`.",
  async run(invocation) {
    const data = await invocation.inEach((checkout, paths) => checkout.download(paths));
    const downloaded =
      data.paths.length > 0 ? listed("Downloaded:", data.paths) : ["Everything named is here already."];
    return {
      data,
      lines: [
        ...downloaded,
        ...listed("Make your edit again; the edited pointer is kept as:", data.discarded),
      ],
    };
  },
};

const evict: Command = {
  name: "evict",
  summary: "Turn downloaded files back into pointers",
  operands: "PATH…",
  options: PROJECT_OPTION,
  examples: ["cairn evict filings"],
  async run(invocation) {
    const data = await invocation.inEach((checkout, paths) => checkout.evict(paths));
    const evicted = data.paths.length > 0 ? listed("Evicted:", data.paths) : ["Nothing to evict."];
    return { data, lines: [...evicted, ...listed("Kept, since their changes are not saved:", data.kept)] };
  },
};

export const transferCommands = [download, evict];
