import { CairnError } from "../../model/errors.ts";
import { type Command, PROJECT_OPTION } from "../command.ts";
import { byteSize, columns, count, listed } from "../format.ts";

const storage: Command = {
  name: "storage",
  summary: "Show what a project takes in storage, and which files take most",
  options: PROJECT_OPTION,
  examples: ["cairn storage --project deal"],
  details: "Every version that is still kept counts, and bytes that versions share count once.",
  async run(invocation) {
    const data = await invocation.project().storage();
    const rows = data.files
      .slice(0, 10)
      .map(({ path, bytes, versions }) => [byteSize(bytes), count(versions, "version"), path]);
    const total = `Large files take ${byteSize(data.largeFileBytes)}, and Git ${byteSize(data.repositoryBytes)}.`;
    return { data, lines: [total, ...columns(rows)] };
  },
};

const compact: Command = {
  name: "compact",
  summary: "Move older history into the archive now",
  options: PROJECT_OPTION,
  examples: ["cairn compact --project deal"],
  details:
    "For owners. The server does this by itself past the contract's compactAfter. Every change stays readable.",
  async run(invocation) {
    const data = await invocation.project().compact();
    return { data, lines: [`The project is in epoch ${data.epoch}, at change ${data.seq}.`] };
  },
};

const purge: Command = {
  name: "purge",
  summary: "Remove a file or folder from all of history, for good",
  operands: "PATH",
  options: { yes: { help: "Go ahead; without it, the command only says what would go" }, ...PROJECT_OPTION },
  examples: ["cairn purge config/keys.json --yes"],
  details:
    "For owners. Clones, backups and the .git folders of checkouts keep what they have, so replace a leaked secret too.",
  async run(invocation) {
    const [path = ""] = invocation.paths();
    if (!invocation.has("yes")) {
      const project = invocation.project();
      const { paths, files, versions } = await project.previewPurge(path);
      const named =
        paths
          .slice(0, 10)
          .map((name) => JSON.stringify(name))
          .join(", ") + (files > 10 ? ` and ${files - 10} more` : "");
      throw new CairnError(
        "invalid",
        `This would erase from ${project.name}, for good, every version (${versions} in all) of ${named}.`,
        {
          hint: "A purge cannot be undone. Add --yes to go ahead.",
        },
      );
    }
    const data = await invocation.project().purge(path);
    return {
      data,
      lines: [
        `Purged ${path} from every change. Checkouts lose it at their next \`cairn sync\`.`,
        ...listed("The same bytes are still in history under:", data.copies),
        ...listed("Forks that still hold it:", data.forks),
      ],
    };
  },
};

const fork: Command = {
  name: "fork",
  summary: "Copy a project and its history into a new one",
  operands: "NAME NEW",
  options: { at: { value: "SEQ", help: "Stop at this change (default the newest)" } },
  examples: ["cairn fork deal deal-trial", "cairn fork deal deal-in-march --at 120"],
  async run(invocation) {
    const [source = "", name = ""] = invocation.operands;
    const data = await invocation
      .cairn()
      .project(source)
      .fork(name, { at: invocation.seq("at") });
    return { data, lines: [`Forked ${source} at change ${data.seq}. Next: cairn checkout ${name}`] };
  },
};

export const storageCommands = [storage, fork, compact, purge];
