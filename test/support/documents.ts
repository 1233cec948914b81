import { zipSync } from "fflate";

/** A small valid PDF with these pages of Latin-1 text. */
export function makePdf(pages: string[]): Buffer {
  return assemblePdf(
    pages.map((text) => {
      const lines = text.split("\n").map((line) => `(${line.replace(/[\\()]/g, "\\$&")}) '`);
      return `BT /F1 11 Tf 14 TL 50 760 Td ${lines.join(" ")} ET`;
    }),
  );
}

/** A PDF whose pages have these content streams, with Helvetica as `/F1`. The options are PDF source. */
export function assemblePdf(contents: string[], { info = "", page = "" } = {}): Buffer {
  const kids = contents.map((_, index) => `${5 + 2 * index} 0 R`).join(" ");
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Kids [${kids}] /Count ${contents.length} /MediaBox [0 0 612 792] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    `<< ${info} >>`,
    ...contents.flatMap((content, index) => [
      `<< /Type /Page /Parent 2 0 R /Resources << /Font << /F1 3 0 R >> >> /Contents ${6 + 2 * index} 0 R ${page} >>`,
      `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ]),
  ];
  let body = "%PDF-1.4\n%\xe2\xe3\xcf\xd3\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 4 0 R >>`;
  return Buffer.from(`${body}${table}${trailer}\nstartxref\n${body.length}\n%%EOF\n`, "latin1");
}

/** A ZIP file of these parts. */
export function makeZip(parts: Record<string, string | Buffer>): Buffer {
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, Buffer.from(text)]))),
  );
}

/** An Office relationships part, from pairs of type and target. Their ids are `r0`, `r1` and so on. */
export function relations(...links: [type: string, target: string][]): string {
  const base = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const items = links.map(
    ([type, target], index) => `<Relationship Id="r${index}" Type="${base}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${items.join("")}</Relationships>`;
}

/** A mail with these attachments. */
export function makeMail(subject: string, attachments: Record<string, Buffer> = {}): Buffer {
  const parts = Object.entries(attachments).map(
    ([name, bytes]) =>
      `Content-Type: application/octet-stream\nContent-Disposition: attachment; filename="${name}"\n` +
      `Content-Transfer-Encoding: base64\n\n${bytes.toString("base64")}`,
  );
  const head = `From: Ada <ada@example.org>\nSubject: ${subject}\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=cut\n`;
  return Buffer.from(
    `${[head, "Content-Type: text/plain\n\nSee below.", ...parts].join("\n--cut\n")}\n--cut--\n`,
  );
}
