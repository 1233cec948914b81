import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { DynamoTable } from "../../src/storage/ledger/dynamo-table.ts";
import { S3Store } from "../../src/storage/objects/s3-store.ts";
import { Meddler } from "../support/meddler.ts";
import { TestServer } from "../support/server.ts";
import { AWS_ENV, lacksMoto, Moto } from "../support/services.ts";

const FILE = { oid: "a".repeat(64), size: 5 };

describe.skipIf(lacksMoto())("AWS's keys and profiles", () => {
  let moto: Moto;
  let line: Meddler;
  let bucket: URL;
  let profiles = 0;
  const behindLine = (url) => new URL(url.replace(moto.endpoint, line.endpoint));
  beforeAll(async () => {
    moto = await new Moto().start();
    line = await Meddler.before(moto.endpoint);
    bucket = behindLine(await moto.newBucket());
  });
  afterAll(async () => {
    vi.unstubAllEnvs();
    line.close();
    await moto.remove();
  });

  const writeKeys = (token) =>
    writeFileSync(
      process.env.AWS_SHARED_CREDENTIALS_FILE,
      `[team]\naws_access_key_id = id\naws_secret_access_key = secret\naws_session_token = ${token}\n`,
    );

  beforeEach(() => {
    for (const name of ["ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN", "REGION", "DEFAULT_REGION"])
      vi.stubEnv(`AWS_${name}`, undefined);
    vi.stubEnv("AWS_PROFILE", "team");
    for (const name of ["CONFIG", "SHARED_CREDENTIALS"])
      vi.stubEnv(`AWS_${name}_FILE`, join(moto.dir, `${name}-${++profiles}`));
    writeKeys("first");
    line.meddle = undefined;
  });

  /** Answers as S3 and DynamoDB do to the requests that are signed with expired keys. */
  function expire(isExpired) {
    line.meddle = ({ request }) => {
      if (!isExpired(request)) return undefined;
      const body = request.headers["x-amz-target"]
        ? JSON.stringify({ __type: "com.amazon.coral.service#ExpiredTokenException", message: "Expired" })
        : "<Error><Code>ExpiredToken</Code><Message>The provided token has expired.</Message></Error>";
      return new Response(body, { status: 400 });
    };
  }
  const signedWith = (token) => (request) => request.headers["x-amz-security-token"] === token;

  test("the region is the address's, a variable's, the profile's, or else us-east-1", async () => {
    const regionOf = async (query = "") => {
      const { href } = await (await S3Store.open(new URL(bucket + query))).link("download", "a", FILE, 60);
      return new URL(href).searchParams.get("X-Amz-Credential").split("/")[2];
    };
    expect(await regionOf()).toBe("us-east-1");
    vi.stubEnv("AWS_CONFIG_FILE", join(moto.dir, "with-region"));
    writeFileSync(process.env.AWS_CONFIG_FILE, "[profile team]\nregion = eu-west-1\n");
    expect(await regionOf()).toBe("eu-west-1");
    vi.stubEnv("AWS_DEFAULT_REGION", "eu-west-2");
    expect([await regionOf(), await regionOf("&region=eu-west-3")]).toEqual(["eu-west-2", "eu-west-3"]);
  });

  test("a table or bucket in us-east-1 still opens under a profile of another region, and is never swapped for one there", async () => {
    const address = behindLine(moto.newTable());
    await (await DynamoTable.open(address)).put({ pk: "a", sk: "b" });
    vi.stubEnv("AWS_CONFIG_FILE", join(moto.dir, "elsewhere"));
    writeFileSync(process.env.AWS_CONFIG_FILE, "[profile team]\nregion = eu-west-1\n");
    expect(await (await DynamoTable.open(address)).get({ pk: "a", sk: "b" })).toEqual({ pk: "a", sk: "b" });

    await DynamoTable.open(new URL(`${address}&region=eu-west-1`));
    await expect(DynamoTable.open(address)).rejects.toThrow(/both eu-west-1 and us-east-1.*\?region=/);

    // moto serves a bucket in any region, where S3 redirects.
    line.meddle = ({ request }) =>
      request.headers.authorization?.includes("/eu-west-1/s3/")
        ? new Response(null, { status: 301 })
        : undefined;
    const { href } = await (await S3Store.open(bucket)).link("download", "a", FILE, 60);
    expect(new URL(href).searchParams.get("X-Amz-Credential")).toContain("/us-east-1/");
  });

  test("expired keys are read again by every kind of call, and are an outage until there are new ones", async () => {
    const store = await S3Store.open(bucket);
    const table = await DynamoTable.open(behindLine(moto.newTable()));
    const calls = [
      [() => store.put("a", [Buffer.from("bytes")]), undefined],
      [() => store.size("a"), 5],
      [async () => text(await store.read("a")), "bytes"],
      [() => table.put({ pk: "a", sk: "b" }), true],
    ];
    for (const [turn, [call, result]] of calls.entries()) {
      writeKeys(`old-${turn}`);
      expire((request) => !signedWith(`new-${turn}`)(request));
      await expect(call()).rejects.toMatchObject({
        code: "unavailable",
        message: expect.stringContaining("may have expired"),
      });
      writeKeys(`new-${turn}`);
      expect(await call()).toBe(result);
    }
  });

  test("a link claims no longer a life than its keys have", async () => {
    const Expiration = new Date(Date.now() + 3600_000);
    const keys = join(moto.dir, "keys.json");
    writeFileSync(keys, JSON.stringify({ Version: 1, AccessKeyId: "id", SecretAccessKey: "s", Expiration }));
    writeFileSync(process.env.AWS_SHARED_CREDENTIALS_FILE, `[team]\ncredential_process = cat ${keys}\n`);
    const store = await S3Store.open(bucket);
    expect((await store.link("download", "a", FILE, 60)).expires_in).toBe(60);
    expect((await store.link("download", "a", FILE, 7200)).expires_in).toBeLessThanOrEqual(3600);
  });

  test("a client whose link's keys have expired gets the file from the server", async () => {
    const server = await TestServer.start({ args: ["--objects", bucket.href], env: AWS_ENV });
    onTestFinished(() => server.remove());
    const folder = await server.checkout(await server.project({ "a.bin": "\0bytes" }), "ada");
    let refused = 0;
    expire(({ url }) => url.includes("X-Amz-Signature") && ++refused);
    await folder.ok("download", "a.bin");
    expect([folder.read("a.bin"), refused]).toEqual(["\0bytes", 1]);
  });
});
