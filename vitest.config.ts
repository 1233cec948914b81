import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

const UNIT_TESTS = ["src/**/*.test.ts", "web/**/*.test.ts"];

/** For `npm run test:quick`: the unit tests that take little time, and the main paths through a real server. */
const QUICK = {
  include: [
    ...UNIT_TESTS,
    "test/{reference,tutorial}.test.ts",
    "test/server/change-sets.test.ts",
    "test/checkout/runs.test.ts",
  ],
  exclude: [
    "src/documents/parse/**",
    "src/jobs/pool.test.ts",
    "src/search/search-index.test.ts",
    "src/merge/merge-lines.test.ts",
  ],
};

/** The whole suite has the client on Bun. These rest most on what runs it, so they are repeated with it on Node. */
const ALSO_ON_NODE = [
  "test/{command-line,job}.test.ts",
  "test/agents/run.test.ts",
  "test/checkout/{containers,crashes}.test.ts",
  "test/mcp/transports.test.ts",
];

function projects(mode: string): TestProjectInlineConfiguration["test"][] {
  if (mode === "quick") return [QUICK];
  const all = { include: [...UNIT_TESTS, "test/**/*.test.ts"] };
  if (process.env.CAIRN_TEST_CLIENT) return [all];
  return [
    { name: "all", ...all },
    { name: "on Node", include: ALSO_ON_NODE, env: { CAIRN_TEST_CLIENT: "node" } },
  ];
}

export default defineConfig(({ mode }) => ({
  test: {
    projects: projects(mode).map((test) => ({ extends: true, mode, test })),
    // Most tests wait for servers and disks, so two files at once suit even two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: { AWS_EC2_METADATA_DISABLED: "true", XDG_CACHE_HOME: resolve("node_modules/.cache/tests") },
  },
}));
