import { CFB, utils, write } from "@e965/xlsx";
import { describe, expect, test } from "vitest";
import { makeCompound, numbers, parse } from "../../../../../test/support/parse.ts";

const join = (...parts) => Buffer.concat(parts.flat().map((part) => Buffer.from(part)));

describe("XLS", () => {
  function record(type, ...parts) {
    const body = join(...parts);
    return join(numbers(2, type, body.length), body);
  }
  const END = record(0x0a);

  /** A workbook whose one sheet ends in these records. */
  function xls(records, streams = {}) {
    const book = utils.book_new(utils.aoa_to_sheet([["Cell"]]), "S");
    const file = CFB.read(write(book, { type: "buffer", bookType: "xls" }), { type: "buffer" });
    const stream = Buffer.from(CFB.find(file, "Workbook").content);
    return makeCompound({ Workbook: join(stream.subarray(0, -END.length), records, END), ...streams });
  }

  test.each([
    ["gives its copy of the data", [12.5, 40], "Chart: Sales\nNorth | South\n12.5 | 40\n"],
    ["leaves out a copy that is all zeros", [0, 0], "Chart: Sales\n"],
  ])("a chart %s", async (_, values, shown) => {
    const double = (value) => Buffer.from(new Float64Array([value]).buffer);
    const chart = [
      record(0x809, numbers(2, 0x600, 0x20), Buffer.alloc(12)),
      record(0x100d, Buffer.from([0, 0, 5, 0]), "Sales"),
      record(0x1065, numbers(2, 2)),
      ...["North", "South"].map((name, point) => record(0x204, numbers(2, point, 0, 0, 5), "\0", name)),
      record(0x1065, numbers(2, 1)),
      ...values.map((value, point) => record(0x203, numbers(2, point, 0, 0), double(value))),
      END,
    ];
    expect(await parse(xls(chart))).toMatchObject({ status: "ready", text: `[sheet 1]\nS\nCell\n${shown}` });
  });

  test("each ActiveX tick box gives its own state and caption", async () => {
    const oneByteText = 2 ** 31;
    const box = (value, caption) =>
      join(
        numbers(4, 0x8bd21d40, 0, 0, 0),
        numbers(2, 0x200, 0),
        numbers(4, (1 << 22) | (1 << 23), 0, oneByteText + 1, oneByteText + caption.length),
        `${value}\0\0\0${caption}`,
      );
    const [first, second] = [box("1", "Insured"), box("0", "Paid")];
    // The object's kind, that it lies in the stream of controls, and where.
    const object = (start, { length }) =>
      record(
        0x5d,
        record(0x15, numbers(2, 8), Buffer.alloc(16)),
        record(0x08, numbers(2, 0x20)),
        record(0x09, numbers(2, 0), numbers(4, start, length)),
        record(0),
      );
    const book = xls([object(0, first), object(first.length, second)], { Ctls: join(first, second) });
    expect(await parse(book)).toMatchObject({
      status: "ready",
      text: "[sheet 1]\nS\nCell\n☒ Insured\n☐ Paid\n",
    });
  });
});

test("a PPT file that has lost a slide gives the others, under their own numbers", async () => {
  function record(version, type, ...parts) {
    const body = join(...parts);
    return join(numbers(2, version, type), numbers(4, body.length), body);
  }
  const atom = (type, ...parts) => record(0, type, ...parts);
  const container = (type, ...parts) => record(0xf, type, ...parts);
  const listed = (id) => atom(0x03f3, numbers(4, id, 0, 0, 256 + id, 0));
  const text = (words) => [atom(0x0f9f, numbers(4, 0)), atom(0x0fa8, words)];
  const document = container(
    0x03e8,
    container(0x0ff0, listed(2), text("First"), listed(9), listed(3), text("Third")),
  );
  const slide = container(0x03ee);
  // The directory has the ids 1 to 3, and lacks 9.
  const offsets = [0, document.length, document.length + slide.length];
  const directory = atom(0x1772, numbers(4, (3 << 20) | 1, ...offsets));
  const content = join(document, slide, slide);
  const lastSave = atom(0x0ff5, numbers(4, 0, 0, 0, content.length, 1, 0, 0));
  expect(
    await parse(makeCompound({ "PowerPoint Document": join(content, directory, lastSave) })),
  ).toMatchObject({
    status: "partial",
    reason: expect.stringContaining("slides"),
    text: "[slide 1]\nFirst\n[slide 2]\n[slide 3]\nThird\n",
  });
});
