// The one-file client and the web app carry other people's code, and so must carry their licences.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Its npm packages hold no licence text. */
const BUN = `Bun (MIT), by Oven and its contributors, is inside the client's executables. It is not modified.

Bun links JavaScriptCore and WebKit (LGPL 2) and other libraries. Their licences, their sources and the way to link
Bun with a changed JavaScriptCore are at https://github.com/oven-sh/bun/blob/main/LICENSE.md. To run Cairn on a Bun of
your own, put it in place of the one in the package's node_modules/@oven.`;

/** `builds` are esbuild's results, each with its metafile. */
export function writeLicences(file, builds) {
  const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const packages = new Set(
    inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
  );
  const notices = [...packages].sort().map((dir) => {
    const { name, version, license } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
    const texts = readdirSync(dir).filter((entry) => /^(licen[cs]e|notice|third.party.notice)/i.test(entry));
    return [
      `${name} ${version} (${license})`,
      ...texts.map((entry) => readFileSync(join(dir, entry), "utf8").trim()),
    ].join("\n\n");
  });
  writeFileSync(file, `${[...notices, BUN].join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}
