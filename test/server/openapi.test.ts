import { resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";
import { page, put } from "../wiki/pages.ts";

/** A longer search: `CAIRN_TEST_SCHEMATHESIS="--phases coverage,fuzzing --max-examples 100 --seed 2"`. */
const SEARCH = process.env.CAIRN_TEST_SCHEMATHESIS ?? "--phases fuzzing --max-examples 5 --seed 1";
const CHECKS =
  "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";

async function fill({ sdk }) {
  const plain = await sdk.createProject("plain");
  await put(plain, { "notes.md": "Rent\n", "data/table.csv": "id,rent\n1,5\n", "gone.md": "Gone\n" });
  await put(plain, { "data/table.csv": "id,rent\n1,6\n", "lease.pdf": makePdf(["Rent"]), "gone.md": null });
  const wiki = await sdk.createProject("wiki", { kind: "knowledge" });
  await put(wiki, { "page.md": page("Rent", "[[Missing]] [cite: plain@1:data/table.csv]") });
  for (const name of ["ruled", "doomed"]) await put(await sdk.createProject(name), { "notes.md": "Rent\n" });
}

test.skipIf(lacks("schemathesis"))(
  "generated requests get no 5xx, and no reply outside the OpenAPI document",
  { timeout: 30 * 60_000 },
  async () => {
    // Without the role `worker` no webhook is delivered, and without a model no question is passed on.
    const args = ["--role", "control,proxy,git", "--webhook-allow", "127.0.0.1"];
    const server = await TestServer.start({ args });
    onTestFinished(() => server.remove());
    const { admin, sandbox, url } = server;
    const [own] = (await admin.sdk.tokens()).tokens;
    await fill(admin);

    const options = `${SEARCH} --checks ${CHECKS} --max-redirects 0 --generation-database none --no-shrink --suppress-health-check all --warnings off --no-color`;
    const { code, stdout, stderr } = await sandbox.run(
      "schemathesis",
      [
        "run",
        `${url}/api/v1/openapi.json`,
        ...options.split(" "),
        "-H",
        `Authorization: Bearer ${admin.token}`,
        "-H",
        "X-Cairn-CSRF: 1",
      ],
      {
        env: {
          SCHEMATHESIS_HOOKS: resolve("test/server/openapi-hooks.py"),
          PYTHONDONTWRITEBYTECODE: "1",
          CAIRN_URL: url,
          CAIRN_TEST_TOKEN_ID: own.id,
        },
      },
    );
    const failures = server.log.split("\n").filter((line) => line.includes("request failed"));
    expect(code, [stdout, stderr, ...failures].join("\n")).toBe(0);
    // A run that had lost its token or its project would have met only refusals.
    expect((await admin.sdk.project("plain").state()).seq).toBeGreaterThanOrEqual(2);
  },
);
