import { randomBytes } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { AccessTokens } from "./access-tokens.ts";

test("an access token lasts an hour", async () => {
  const [origin, secret] = ["https://cairn.example", randomBytes(32)];
  const tokens = new AccessTokens({ current: async () => ({ id: 1, secret }), find: async () => secret });
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime("2026-01-01T12:00:00Z");
  const token = await tokens.forClient("id", origin);
  vi.setSystemTime("2026-01-01T12:59:59Z");
  expect(await tokens.verifyForClient(token, origin)).toBe("id");
  vi.setSystemTime("2026-01-01T13:00:00Z");
  await expect(tokens.verifyForClient(token, origin)).rejects.toMatchObject({ status: 401 });
});
