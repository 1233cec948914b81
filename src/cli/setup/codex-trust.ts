import { hash } from "node:crypto";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { codexHome } from "../../client/sandbox/agent-state.ts";
import { readText, readWholeJson } from "../../system/files.ts";
import { OWN_HOOK } from "./settings.ts";
import { TOOLS } from "./tools.ts";

interface CodexConfig {
  hooks?: { state?: Record<string, { trusted_hash?: string; enabled?: boolean }> };
}

interface HooksFile {
  hooks?: Record<string, { hooks?: { command: string; timeout: number; type: string }[] }[]>;
}

/** The events at which Codex would skip Cairn's hook. It trusts a hook by its place, and a hash of what it runs. */
export function untrustedEvents(dir: string): string[] {
  const file = join(dir, TOOLS.codex.hooks);
  const installed = readWholeJson<HooksFile>(file)?.hooks;
  const trusted = (parseToml(readText(join(codexHome(), "config.toml")) ?? "") as CodexConfig).hooks?.state;
  return Object.values(TOOLS.codex.events).filter((event) => {
    const name = event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
    return !installed?.[event]?.some(({ hooks }, group) =>
      hooks?.some(({ command, timeout, type }, index) => {
        const state = trusted?.[`${file}:${name}:${group}:${index}`];
        const identity = JSON.stringify({
          event_name: name,
          hooks: [{ async: false, command, timeout, type }],
        });
        return (
          OWN_HOOK.test(command) &&
          state?.enabled !== false &&
          state?.trusted_hash === `sha256:${hash("sha256", identity)}`
        );
      }),
    );
  });
}
