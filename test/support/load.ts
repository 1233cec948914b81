// Looks at a server's processes through /proc, and sends it bodies that would be too costly to copy.
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { json } from "node:stream/consumers";

function proc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** The process ids of the server's pool. */
export function workersOf(server) {
  const { pid } = server.running.child;
  const children = proc(pid, `task/${pid}/children`).split(" ").filter(Boolean).map(Number);
  return children.filter((child) => proc(child, "cmdline").includes("job-worker"));
}

/** The most that the server and its pool held together, sampled every 20 ms. */
export async function peakMemoryDuring(server, work) {
  const held = (pid) => 1024 * Number(/VmRSS:\s*(\d+)/.exec(proc(pid, "status"))?.[1] ?? 0);
  let bytes = 0;
  const timer = setInterval(() => {
    const pids = [server.running.child.pid, ...workersOf(server)];
    bytes = Math.max(
      bytes,
      pids.reduce((total, pid) => total + held(pid), 0),
    );
  }, 20);
  const result = await work().finally(() => clearInterval(timer));
  return { result, bytes };
}

/** Posts a change set that is JSON already, and gives the reply with its `status`. */
export function postChange(server, project, body, headers = {}) {
  return new Promise((resolve, reject) => {
    const url = `${server.url}/api/v1/projects/${project.name}/changes`;
    const options = { method: "POST", headers: { authorization: `Bearer ${server.adminToken}`, ...headers } };
    const hear = (reply) =>
      json(reply).then((data) => resolve({ ...data, status: reply.statusCode }), reject);
    request(url, options, hear).on("error", reject).end(body);
  });
}
