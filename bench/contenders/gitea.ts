import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync, copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { answers, findProgram, freePort, scratch, startDaemon } from "../support/programs.ts";
import { post, type StartContender, untilAccepted } from "./contender.ts";
import { pushFirstCommit, stockGit } from "./stock-git.ts";

const NOBODY = 65534;
const USER = "bench";

/** Gitea on SQLite, with git-lfs in the client. Large files arrive as pointers, as they do from Cairn. */
export const gitea: StartContender = async (files) => {
  const { sandbox, api, createProject } = await serveGitea();
  const gitUrl = await createProject("bench");
  await pushFirstCommit(sandbox, gitUrl, { ...files, ".gitattributes": "*.bin filter=lfs -text\n" });
  return {
    name: "Gitea",
    ...stockGit(sandbox, gitUrl),
    equip: (dir) => sandbox.git(dir, "lfs", "update"),
    download: (dir, path) => sandbox.git(dir, "lfs", "pull", "--include", path),
    createProject,
    commit: (path, text) =>
      untilAccepted(() =>
        api(`repos/${USER}/bench/contents/${path}`, { message: "Add", content: btoa(text) }),
      ),
  };
};

/** `front` gives the address by which clients are to reach the server's own. */
export async function serveGitea(front = async (url: string) => url) {
  findProgram("git-lfs");
  const { url, token, dir } = await serve(findProgram("gitea"), front);
  const api = (path: string, json: object) =>
    post(`${url}/api/v1/${path}`, json, { authorization: `token ${token}` });
  async function createProject(name: string) {
    await api("user/repos", { name, private: true, default_branch: "main" });
    return `${url.replace("//", `//${USER}:${token}@`)}/${USER}/${name}.git`;
  }
  const sandbox = scratch();
  await sandbox.git(sandbox.dir, "lfs", "install", "--skip-repo", "--skip-smudge");
  await sandbox.git(sandbox.dir, "config", "--global", "lfs.locksverify", "false");
  return { sandbox, api, createProject, dir };
}

async function serve(installed: string, front: (url: string) => Promise<string>) {
  const { dir, env } = scratch();
  const port = await freePort();
  const url = await front(`http://127.0.0.1:${port}`);
  const [program, config] = [join(dir, "gitea"), join(dir, "app.ini")];
  writeFileSync(config, settings(dir, port, url));
  // Gitea refuses root, and another user may not be able to reach the installed copy.
  copyFileSync(installed, program);
  const owner = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (owner) for (const path of [dir, env.HOME, config]) chownSync(path, owner.uid, owner.gid);

  const options = { ...owner, cwd: dir, env: { ...env, USER, GITEA_WORK_DIR: dir } };
  const run = (command: string) =>
    execFileSync(program, ["--config", config, ...command.split(" ")], { ...options, encoding: "utf8" });
  run("migrate");
  run(`admin user create --username ${USER} --password ${randomUUID()} --email bench@example.com --admin`);
  const token = run(`admin user generate-access-token --username ${USER} --scopes all --raw`).trim();
  await startDaemon([program, "--config", config, "web"], { ...options, isReady: () => answers(url) });
  return { url, token, dir };
}

const settings = (dir: string, port: number, url: string) => `
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[actions]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
MODE = file
LEVEL = Error
`;
