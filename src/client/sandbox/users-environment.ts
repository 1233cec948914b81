/** The variables as they were before the scripts of cli/shell, for the user's program. That may be a Bun of their own. */
export function usersEnvironment(): NodeJS.ProcessEnv {
  const { CAIRN_UNUSUAL = "", ...usual } = process.env;
  if (process.versions.bun) delete usual.BUN_RUNTIME_TRANSPILER_CACHE_PATH;
  const unusual = String(Buffer.from(CAIRN_UNUSUAL, "base64")).matchAll(/([^=\0]+)=([^\0]*)/g);
  return Object.fromEntries([
    ...Array.from(unusual, ([, name, value]) => [name, value]),
    ...Object.entries(usual).map(([name, value]) => [name.replace(/^CAIRN_HELD_/, ""), value]),
  ]);
}
