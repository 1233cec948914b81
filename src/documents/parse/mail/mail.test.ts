import { expect, test } from "vitest";
import { makeMail, makePdf } from "../../../../test/support/documents.ts";
import { makeCompound, numbers, parse } from "../../../../test/support/parse.ts";

const wide = (text) => Buffer.from(text, "utf16le");
/** Outlook's compressed RTF may also hold the text as it is. */
const storedRtf = (rtf) =>
  Buffer.concat([numbers(4, rtf.length + 12, rtf.length, 0x414c454d, 0), Buffer.from(rtf)]);

test("a mailbox is cut only where a message starts", async () => {
  const message = (subject) =>
    `From ada@example.org Mon Mar  3 10:00:00 2025\nFrom: ada@example.org\nSubject: ${subject}\n\n>From here\n\nFrom there\n\n`;
  const { text } = await parse(message("One") + message("Two"));
  expect(text.match(/Subject: \w+\n\nFrom here\n\nFrom there/g)).toHaveLength(2);
});

test("the plain version of a body does not bring back what is struck out", async () => {
  const mail = `Subject: Price\nMIME-Version: 1.0\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\nNow 500750\n--b\nContent-Type: text/html\n\nNow <s>500</s>750\n--b--\n`;
  expect((await parse(mail)).text).toBe("Subject: Price\n\nNow ~~500~~750\n");
});

test("MSG has its recipients, a body stored as HTML within RTF, and attached mail and files", async () => {
  const rtf = String.raw`{\rtf1\ansi\ansicpg1251\fromhtml1{\*\htmltag <table><tr><td>}\'e4\'e0\htmlrtf \cell\htmlrtf0 {\*\htmltag <td>}40}`;
  const [first, second] = [0, 1].map((at) => `__attach_version1.0_#0000000${at}`);
  const msg = makeCompound({
    "__properties_version1.0": Buffer.alloc(32),
    "__substg1.0_0037001F": wide("Outer"),
    "__substg1.0_10090102": storedRtf(rtf),
    "__recip_version1.0_#00000000/__properties_version1.0": Buffer.concat([
      Buffer.alloc(8),
      numbers(4, 0x0c150003, 0, 2, 0),
    ]),
    "__recip_version1.0_#00000000/__substg1.0_3001001F": wide("Ada"),
    "__recip_version1.0_#00000000/__substg1.0_39FE001F": wide("ada@example.org"),
    [`${first}/__substg1.0_3707001F`]: wide("plan.pdf"),
    [`${first}/__substg1.0_37010102`]: makePdf(["Deep text"]),
    [`${second}/__substg1.0_3001001F`]: wide("Inner"),
    [`${second}/__substg1.0_3701000D/__properties_version1.0`]: Buffer.alloc(24),
    [`${second}/__substg1.0_3701000D/__substg1.0_1000001E`]: "Forwarded",
  });
  expect(await parse(msg, "msg")).toMatchObject({
    status: "ready",
    title: "Outer",
    text: "Cc: Ada <ada@example.org>\nSubject: Outer\n\nда | 40\n\nAttachment: plan.pdf\nDeep text\n\nAttachment: Inner\nForwarded\n",
  });
});

test("winmail.dat gives up its body and its files", async () => {
  const attribute = (level, id, data) =>
    Buffer.concat([numbers(1, level), numbers(4, id, data.length), Buffer.from(data), numbers(2, 0)]);
  const body = storedRtf(String.raw`{\rtf1 Hello  }`.padEnd(16));
  const tnef = Buffer.concat([
    numbers(4, 0x223e9f78),
    numbers(2, 1),
    attribute(1, 0x69003, Buffer.concat([numbers(4, 1, 0x10090102, 1, body.length), body])),
    attribute(2, 0x69002, Buffer.alloc(14)),
    attribute(2, 0x18010, "note.txt\0"),
    attribute(2, 0x6800f, "Crane permit"),
  ]);
  const { text } = await parse(makeMail("Hi", { "winmail.dat": tnef }));
  expect(text).toContain("Attachment: winmail.dat\nHello\n\nAttachment: note.txt\nCrane permit\n");
});

test("a saved web page is read without its style sheets", async () => {
  const page = `MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n<p>Caf=C3=A9\n--b\nContent-Type: text/css\n\np{}\n--b--\n`;
  expect(await parse(page, "mht")).toMatchObject({ status: "ready", text: "Café\n" });
});

test("a file that is uuencoded in the body is read", async () => {
  expect((await parse("Subject: Old\n\nbegin 644 cat.txt\n#0V%T\n`\nend\n", "eml")).text).toContain(
    "Attachment: cat.txt\nCat\n",
  );
});
