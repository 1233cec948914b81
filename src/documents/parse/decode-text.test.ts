import { expect, test } from "vitest";
import { decodeText } from "./decode-text.ts";

const french = "Le café coûte très cher à Genève, où l'été dernier fut déjà brûlant.\n";

test.each([0x92, 0xe9, 0xff])("the stray byte %i costs a UTF-8 note no other character", (stray) => {
  for (const text of [french, "Meet at the café.\n", "来週の月曜日に東京で会議があります。\n"]) {
    const bytes = Buffer.concat([Buffer.from(text), Buffer.from([stray]), Buffer.from("s turn\n")]);
    expect(decodeText(bytes)).toBe(`${text}\ufffds turn\n`);
  }
});

test.each(["café", "Meet at the café", "name\nJosé", french])("%j is read from Latin-1", (text) => {
  expect(decodeText(Buffer.from(text, "latin1"))).toBe(text);
});

test("legacy text in which some bytes happen to be valid UTF-8 is not taken for it", () => {
  const gbk = Buffer.from(
    "cec4bcfed2d1beadb1a3b4e6a3acc7ebd4dacfc2d6dcd2bbd6aec7b0b2e9bfb4cfeec4bfb5c4b1a8b8e6a1a3",
    "hex",
  );
  expect(gbk.toString()).toMatch(/[^\ufffd]/);
  expect(decodeText(gbk)).toBe("文件已经保存，请在下周一之前查看项目的报告。");
});

test("a page's declaration counts after a long script", () => {
  const page = `<script>${"run();".repeat(900)}</script><meta charset="windows-1251">\xc4\xe0`;
  expect(decodeText(Buffer.from(page, "latin1"))).toMatch(/>Да$/);
});
