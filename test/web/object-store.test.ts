import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { AWS_ENV, Minio } from "../support/services.ts";
import { follow, see, urlOf } from "./files-support.ts";
import { useWebApp } from "./support.ts";

describe.skipIf(lacks("chromium") || lacks("minio"))("with S3 as the store", () => {
  let minio: Minio;
  afterAll(() => minio.remove());
  const app = useWebApp(async () => {
    minio = await new Minio().start();
    return { args: ["--objects", await minio.newBucket()], env: AWS_ENV };
  });

  // The app's hooks fail a test whose page breaks its policy or asks another host.
  test("a large file is uploaded and downloaded again, by way of the server alone", async () => {
    const project = await app.server.project({ "a.md": "a" });
    const buffer = randomBytes(6_000_000);
    const page = await app.open(urlOf(project, ""));
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "scan.bin", mimeType: "text/plain", buffer });
    await see(page, "Uploaded 1 file");
    await page.goto(urlOf(project, "scan.bin"));
    const [file] = await Promise.all([page.waitForEvent("download"), follow(page, "Download")]);
    expect(readFileSync(await file.path()).equals(buffer)).toBe(true);
  });
});
