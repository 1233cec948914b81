import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { officeEdits } from "../../src/merge/drivers/office/index.ts";
import { MAX_FILE_BYTES, MAX_PARTS } from "../../src/merge/drivers/office/limits.ts";
import { NAMESPACES } from "../../src/merge/drivers/office/namespaces.ts";
import { mergeFile } from "../../src/merge/merge-file.ts";

const MIB = 1024 ** 2;
const MAX_CPU_SECONDS = 5;
const MAX_GROWTH_BYTES = 600 * MIB;
const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const ROOTS = {
  xlsx: ["workbook", 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"', "<sheets/>"],
  docx: ["w:document", `xmlns:w="${NAMESPACES.w}"`, "<w:body><w:p/></w:body>"],
  pptx: ["p:presentation", `xmlns:p="${NAMESPACES.p}"`, ""],
};

function mainXml(kind, more = "") {
  const [name, namespace, content] = ROOTS[kind];
  return `<${name} ${namespace}>${content}${more}</${name}>`;
}

/** The least that passes for an Office file, with some parts added or replaced. */
function officeFile(kind, parts = {}, relationships = "") {
  const all = {
    "main.xml": mainXml(kind),
    "[Content_Types].xml": `<Types xmlns="${PACKAGE}/content-types"><Default Extension="xml" ContentType="application/xml"/></Types>`,
    "_rels/.rels": `<Relationships xmlns="${PACKAGE}/relationships"><Relationship Id="a" Type="${NAMESPACES.r}/officeDocument" Target="main.xml"/>${relationships}</Relationships>`,
    ...parts,
  };
  const entries = Object.entries(all).map(([name, content]) => [
    name,
    typeof content === "string" ? strToU8(content) : content,
  ]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level: 1 }));
}

/** Changes the first entry of the archive's directory, which is the main part's. */
function withEntry(file, change) {
  change(file.subarray(file.readUInt32LE(file.length - 6)));
  return file;
}

const compoundFile = (stream) =>
  Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.alloc(504), Buffer.from(stream, "utf16le")]);
const withMain = (kind, xml) => officeFile(kind, { "main.xml": xml });

const BAD_FILES = [
  ["encrypted by Office", /is encrypted/, () => compoundFile("EncryptedPackage")],
  [
    "encrypted as an archive",
    /is encrypted/,
    (kind) => withEntry(officeFile(kind), (entry) => entry.writeUInt16LE(1, 8)),
  ],
  ["in the old binary format", /old binary format/, () => compoundFile("Root Entry")],
  [
    "signed",
    /is signed/,
    (kind) =>
      officeFile(
        kind,
        { "origin.sigs": "" },
        `<Relationship Id="b" Type="${PACKAGE}/relationships/digital-signature/origin" Target="origin.sigs"/>`,
      ),
  ],
  ["cut short", /is damaged: it is no complete ZIP/, (kind) => officeFile(kind).subarray(0, 300)],
  [
    "with a wrong checksum",
    /is damaged: main.xml does not match/,
    (kind) => withEntry(officeFile(kind), (entry) => entry.writeUInt32LE(1, 16)),
  ],
  [
    "without its main part",
    /is damaged: it has no main part/,
    (kind) => officeFile(kind, { "_rels/.rels": "<Relationships/>" }),
  ],
  [
    "with tags that do not nest",
    /is damaged: its XML is malformed/,
    (kind) => withMain(kind, mainXml(kind, "<a><b></a></b>")),
  ],
  [
    "with entities",
    /document type/,
    (kind) => withMain(kind, `<!DOCTYPE a [<!ENTITY b "c">]>${mainXml(kind)}`),
  ],
  ["of another kind", /is not a/, (kind) => officeFile(kind === "docx" ? "pptx" : "docx")],
  [
    "nested deeply",
    /nested over 200 deep/,
    (kind) => withMain(kind, mainXml(kind, "<a>".repeat(100_000) + "</a>".repeat(100_000))),
  ],
  ["too long", /too large to merge: it has over 100 MiB/, () => Buffer.alloc(MAX_FILE_BYTES + 1)],
  [
    "with too many parts",
    /over 10000 parts/,
    (kind) => {
      const file = officeFile(kind);
      file.writeUInt16LE(MAX_PARTS + 1, file.length - 12);
      return file;
    },
  ],
  [
    "that is a zip bomb",
    /zip bomb/,
    (kind) => withEntry(officeFile(kind), (entry) => entry.writeUInt32LE(4000 * MIB, 24)),
  ],
  [
    "that unpacks to more than it states",
    /is damaged: main.xml does not unpack/,
    (kind) => withEntry(withMain(kind, new Uint8Array(4 * MIB)), (entry) => entry.writeUInt32LE(100, 24)),
  ],
];

describe.each(Object.keys(ROOTS))("a .%s file", (kind) => {
  const [base, good] = [officeFile(kind), officeFile(kind, { "other.xml": "<a/>" })];

  test.each(BAD_FILES)("%s is a plain conflict, found quickly", async (_, reason, make) => {
    const bad = make(kind);
    const [time, memory] = [process.cpuUsage(), process.resourceUsage().maxRSS];
    const outcome = await mergeFile(`file.${kind}`, { base, theirs: good, mine: bad });
    const { user, system } = process.cpuUsage(time);
    expect(outcome.reason).toMatch(reason);
    expect(outcome.reason).toContain("your version");
    expect(outcome.clashes).toMatchObject([{ where: "the whole file" }]);
    expect((user + system) / 1e6).toBeLessThan(MAX_CPU_SECONDS);
    expect((process.resourceUsage().maxRSS - memory) * 1024).toBeLessThan(MAX_GROWTH_BYTES);
    expect(await officeEdits(kind, base, bad)).toBeUndefined();
  });

  test("that is bad says whose version it is, and can still be chosen whole", async () => {
    const bad = compoundFile("EncryptedPackage");
    const merge = (sides, options) => mergeFile(`file.${kind}`, sides, options);
    expect((await merge({ base, theirs: bad, mine: good })).reason).toContain("their version is encrypted");
    expect((await merge({ base: bad, theirs: base, mine: good })).reason).toContain(
      "both began with is encrypted",
    );
    expect(await merge({ base, theirs: good, mine: bad }, { winner: "mine" })).toEqual({ merged: bad });
  });
});

test("a flood of elements is refused before it fills the memory", async () => {
  const memory = process.resourceUsage().maxRSS;
  const mine = withMain("pptx", mainXml("pptx", "<a/>".repeat(4_000_000)));
  const theirs = officeFile("pptx", { "other.xml": "<a/>" });
  const outcome = await mergeFile("file.pptx", { base: officeFile("pptx"), theirs, mine });
  expect(outcome.reason).toMatch(/too large to merge: it has over \d+ XML elements/);
  expect((process.resourceUsage().maxRSS - memory) * 1024).toBeLessThan(MAX_GROWTH_BYTES);
});
