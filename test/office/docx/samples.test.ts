import { expect } from "vitest";
import { python } from "../support/programs.ts";
import { testSharedCases } from "../support/shared-cases.ts";

testSharedCases("docx", async (file, facts) => {
  const [read] = await python(new URL("read_document.py", import.meta.url), [file]);
  expect(read).toMatchObject(facts);
});
