import { commandOf } from "./launcher.ts";
import { TOOL_NAMES, type ToolName } from "./tools.ts";

/** How an agent reaches Cairn from inside its tool's sandbox. */
export function howToCall(command: string, tool: ToolName | undefined): string {
  // Its sandbox has no exception for single commands.
  if (tool === "gemini")
    return `Call Cairn's MCP tools \`download\`, \`sync\`, \`submit\` and \`resolve\` in place of those commands. Only without a sandbox can you run \`cairn\`, as ${command}.`;
  return `Run \`cairn\` as ${command}, with nothing else on the line: no \`cd\`, pipe or redirection.`;
}

/** The same for every tool, since some read each other's skills. */
export const skillFor = (dir: string) => `---
name: cairn
description: Work in this Cairn checkout, a folder shared with people and other agents. Use it to save work, see what others changed, read PDFs and other documents, or settle a conflict.
---

# Cairn

Others change these files too. Edit them with your usual tools; Cairn merges, and never overwrites silently.
Do not commit or push with Git, and make no worktree: work in one is not saved.

How you call Cairn depends on the tool that you run in. It records the work as yours.

${TOOL_NAMES.map((tool) => `- ${tool}: ${howToCall(commandOf(dir, tool), tool)}`).join("\n")}

Every command takes \`--json\`. If a sandbox stops one, call the MCP tool of the same name.

## Catch up

\`\`\`sh
cairn sync
cairn changes --summary
\`\`\`

Read again any file that a sync or a submit lists as changed by others.

## Answer comments

\`sync\` and \`status\` show the open comments: what others say about a place in a file. Where one concerns your
task, fix the file, submit, and resolve it with what you did. If you disagree or cannot, reply and leave it open.

\`\`\`sh
cairn comment list
cairn comment resolve ID -m "Corrected to 14%, from page 41"
cairn comment add filings/report.pdf --quote "Net revenue" -m "Is this before returns?"
\`\`\`

## Read documents

Large and binary files are small pointers here. The text of \`PATH\` is in \`_parsed/PATH.txt\`, with lines such as
\`[page 7]\`, so search that first. \`_parsed/manifest.jsonl\` says which documents have no text.
Download a file to get its real bytes, and always before you edit it. Edits of one workbook, Word document
or deck merge by cell, sentence and slide, so change the file in place and do not make a copy.

\`\`\`sh
cairn sync --wait-text
grep -rn "revenue" _parsed
cairn read filings/report.pdf --pages 1
cairn download filings/report.pdf
\`\`\`

## Remember

\`_knowledge/NAME/\`, if it is there, is the team's wiki, and \`_parsed/index.md\` in it lists the pages. Add what
others will need again. A page starts with \`title\` and \`description\` in front matter, links with \`[[page]]\`, and
cites a submitted file with \`[cite: PROJECT@SEQ:PATH]\`.

## Save

Your work is submitted whenever you stop. Submit each finished step yourself, to give it a message.
Secrets and ignored files are left out, and listed; naming an ignored file saves it.

\`\`\`sh
cairn status
cairn submit -m "Summarise the report"
\`\`\`

## Propose

Exit code 7 means that your work is saved as a proposal, and waits for a person. That is no failure: do not submit it
again or work around it. Add \`--propose\` to ask for that yourself. More edits to those files revise the proposal, and
other work lands as usual. \`cairn sync\` tells when it is accepted, or rejected and why.

## Settle a conflict

Exit code 3 means that someone changed the same sentence, cell, key or line. Nothing was saved, your file is
untouched, and the reply shows each clash: the base, theirs and yours. Make your file right at each clash, then:

\`\`\`sh
cairn resolve notes.md --mine
cairn submit -m "Combine both edits"
\`\`\`

Your file wins each clash, and their other edits stay, so do not copy those. Instead of \`--mine\`:

- \`--merged\` takes \`_conflicts/PATH/merged.*\`, once you have edited its markers away. An Office file has none:
  save your own merge under that name.
- \`--mine --whole\` takes your file exactly as it is, without their edits.
- \`--theirs\` takes their file, and \`--both\` also keeps yours as a copy.
`;
