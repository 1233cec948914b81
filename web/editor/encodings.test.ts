import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decodeExactly, encodeLike, Unwritable } from "./encodings.ts";

test.each([
  ["windows-1252", "Name;Stadt\r\nRené Müller;Köln ist eine große Stadt\r\n"],
  ["windows-1251", "Имя;Город\r\nЭто обычный текст на русском языке;Москва\r\n"],
  ["shift_jis", "名前,都市\r\nこれは日本語の文章です。会議は月曜日にあります,東京\r\n"],
  ["utf-16le", "\ufeffName\t東京\r\n"],
  ["utf-16be", "\ufeffName\t東京\r\n"],
])("a file in %s is read as written, and an edit leaves its other bytes", async (name, text) => {
  const bytes = iconv.encode(text, name);
  const { exact, encoding } = await decodeExactly(bytes);
  expect(exact).toBe(text);
  const added = `${text.at(-3)}!`;
  expect(Buffer.from(await encodeLike(text + added, exact, encoding))).toEqual(
    iconv.encode(text + added, name),
  );
});

test("a character that the encoding lacks is named", async () => {
  const writing = encodeLike("café 東", "café", "windows-1252");
  await expect(writing).rejects.toThrow(Unwritable);
  await expect(writing).rejects.toThrow("東");
});

test("what would not be written back as it was is not for editing", async () => {
  expect(await decodeExactly(Buffer.from("plain", "utf16le"))).toBeUndefined();
  expect(await decodeExactly(Buffer.concat([Buffer.from("café crème"), Buffer.of(0xff)]))).toBeUndefined();
  expect(await decodeExactly(Buffer.of(0xff, 0xfe, 0x00, 0xd8, 0x41))).toBeUndefined();
});
