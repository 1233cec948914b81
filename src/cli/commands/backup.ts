import type { Copied, Restored } from "../../server/backup/backup.ts";
import type { Command } from "../command.ts";
import { columns, listed } from "../format.ts";
import { loadServer, STORAGE_OPTIONS } from "./serve.ts";

const summaryOf = ({ projects, changes, otherCells }: Copied, verb: string, next: string) => [
  `${verb} ${projects} projects with ${changes} changes. ${next}`,
  ...(otherCells.length > 0 ? [`Other cells have backups of their own: ${otherCells.join(", ")}.`] : []),
];

function accessNotes({ revocations, startedAt }: Restored, endedTokens: boolean): string[] {
  const ended = endedTokens
    ? ["All tokens have ended. The server writes a new admin-token when it starts."]
    : [];
  if (!revocations)
    return [
      ...ended,
      `Members, passwords and files are as they were at ${startedAt}. Repeat any later removal or purge.`,
    ];
  return [
    ...ended,
    "Access that the newer database shows as revoked stays revoked.",
    ...listed("Purged files are back in:", revocations.purged),
  ];
}

const backup: Command = {
  name: "backup",
  summary: "Copy a server's storage into a new folder, while it runs",
  operands: "DIR",
  options: STORAGE_OPTIONS,
  examples: ["cairn backup /backups/monday", "cairn backup /backups/monday --data /srv/cairn"],
  details:
    "It holds the control plane and one cell, with every change acknowledged before it began. It holds secrets too, so only you may read it.",
  async run(invocation) {
    const [dir = ""] = invocation.operands;
    const { server, config } = await loadServer(invocation);
    const data = await server.backUp(config, dir);
    return { data, lines: summaryOf(data, "Backed up", `To bring them back: cairn backup restore ${dir}`) };
  },
};

const restoreBackup: Command = {
  name: "backup restore",
  summary: "Fill empty storage, of any kind, from a backup",
  operands: "DIR",
  options: {
    ...STORAGE_OPTIONS,
    incomplete: { help: "Accept a backup that lacks some projects or files" },
    newer: {
      value: "LOCATION",
      help: "The server's old data folder or --db, or a later backup, whose revocations stay in force",
    },
    "end-tokens": { help: "End every token, session and invitation" },
    "keep-access": { help: "Bring back all access, and purged files, as they were" },
    "with-purged": { help: "Accept that files purged since the backup come back" },
  },
  examples: [
    "cairn backup restore /backups/monday --data /srv/cairn --newer /srv/cairn.old",
    "cairn backup restore /backups/monday --data /srv/cairn --end-tokens",
    "cairn backup restore /backups/monday --db postgres://db/cairn --repos /mnt/repos --objects s3://bucket/main",
  ],
  details:
    "Run it before any server starts on that storage. It never writes over a project. Access that was revoked since the backup stays revoked if the server's SQLite database is still where it was. Otherwise give --newer, --end-tokens or --keep-access.",
  async run(invocation) {
    const [dir = ""] = invocation.operands;
    const { server, config } = await loadServer(invocation);
    const data = await server.restore(config, dir, {
      incomplete: invocation.has("incomplete"),
      newer: invocation.text("newer"),
      endTokens: invocation.has("end-tokens"),
      keepAccess: invocation.has("keep-access"),
      withPurged: invocation.has("with-purged"),
    });
    const lines = summaryOf(data, "Restored", "Next: cairn serve, with the same storage options.");
    lines.push(...accessNotes(data, invocation.has("end-tokens")));
    if (data.leftOut.length > 0) {
      lines.push(
        `Left out, as the control plane does not know them: ${data.leftOut.join(", ")}.`,
        "Unless they were deleted, start over with the newest backup first.",
      );
    }
    if (data.lacks.length > 0 && !invocation.has("incomplete")) process.exitCode = 1;
    return {
      data,
      lines: [...lines, ...listed("Not restored; `cairn mend` takes a sound copy:", data.lacks)],
    };
  },
};

const verify: Command = {
  name: "verify",
  summary: "Check a server's ledger, repositories and objects against each other",
  options: STORAGE_OPTIONS,
  examples: ["cairn verify", "cairn verify --data /backups/monday"],
  details: "It reads every stored byte, and may run beside a server. It exits with 1 when it finds a fault.",
  async run(invocation) {
    const { server, config } = await loadServer(invocation);
    const data = await server.verify(config);
    if (data.faults.length === 0) return { data, lines: [`All ${data.projects} projects are sound.`] };
    process.exitCode = 1;
    const rows = data.faults.map(({ project, store, detail }) => [project, store, detail]);
    return {
      data,
      lines: [
        ...columns(rows),
        "`cairn mend FILE` takes a sound copy of a large file. For the rest, see `cairn help backup restore`.",
      ],
    };
  },
};

export const backupCommands = [backup, restoreBackup, verify];
