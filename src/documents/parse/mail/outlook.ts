import { isUtf8 } from "node:buffer";
import { decompressRTF } from "@kenjiuno/decompressrtf";
import { codePageOfLocale, decodeCodePage, windowsCodePage } from "../code-pages.ts";
import { decodeText } from "../decode-text.ts";
import { readHtml } from "../markup/html.ts";
import { readRtf } from "../office/rtf/read-rtf.ts";
import { type ReadContext, type Reading, Unreadable } from "../reading.ts";
import { joinLines } from "../text.ts";
import { type Attached, mailbox, readMessage } from "./message.ts";

/** The ids of the properties that Outlook gives a message, a recipient or an attachment ([MS-OXPROPS]). */
export const PROPERTY = {
  subject: 0x37,
  sent: 0x39,
  authorName: 0x42,
  authorAddress: 0x65,
  recipientKind: 0xc15,
  senderName: 0xc1a,
  senderAddress: 0xc1f,
  bcc: 0xe02,
  cc: 0xe03,
  to: 0xe04,
  received: 0xe06,
  body: 0x1000,
  rtf: 0x1009,
  html: 0x1013,
  name: 0x3001,
  address: 0x3003,
  data: 0x3701,
  shortFileName: 0x3704,
  fileName: 0x3707,
  path: 0x370d,
  mimeType: 0x370e,
  smtpAddress: 0x39fe,
  htmlCodePage: 0x3fde,
  locale: 0x3ff1,
  codePage: 0x3ffd,
  senderSmtpAddress: 0x5d01,
  authorSmtpAddress: 0x5d02,
};
export const VALUE_TYPE = {
  number: 0x03,
  object: 0x0d,
  narrowText: 0x1e,
  text: 0x1f,
  time: 0x40,
  binary: 0x102,
};
/** What a contact has beside its name. */
const CONTACT = {
  Company: 0x3a16,
  Title: 0x3a17,
  Department: 0x3a18,
  Phone: 0x3a08,
  "Home phone": 0x3a09,
  Mobile: 0x3a1c,
  Fax: 0x3a24,
  Address: 0x3a15,
  "Web page": 0x3a51,
};
const UTF_8 = 65001;
const WINDOWS_EPOCH_MS = Date.UTC(1601, 0, 1);

export type Lookup = (id: number) => { type: number; bytes: Buffer } | undefined;

/** The properties of a message, a recipient or an attachment. */
export class Properties {
  private readonly codePage?: number;

  constructor(
    readonly lookup: Lookup,
    outer?: Properties,
  ) {
    this.codePage =
      this.number(PROPERTY.codePage) ??
      windowsCodePage(this.number(PROPERTY.htmlCodePage)) ??
      codePageOfLocale(this.number(PROPERTY.locale)) ??
      outer?.codePage;
  }

  number(id: number): number | undefined {
    return this.lookup(id)?.bytes.readUInt32LE();
  }

  /** The first of these that is not empty. */
  text(...ids: number[]): string | undefined {
    return ids.map((id) => this.decode(id)?.replaceAll("\0", "")).find(Boolean);
  }

  time(id: number): string | undefined {
    const ticks = this.lookup(id)?.bytes.readBigUInt64LE();
    return ticks ? new Date(WINDOWS_EPOCH_MS + Number(ticks / 10_000n)).toISOString() : undefined;
  }

  private decode(id: number): string | undefined {
    const { type, bytes } = this.lookup(id) ?? {};
    if (!bytes || type === VALUE_TYPE.text) return bytes?.toString("utf16le");
    const codePage = (id === PROPERTY.html && this.number(PROPERTY.htmlCodePage)) || this.codePage;
    // The stated code page is often that of the mail as it was sent, and not as it is stored.
    if (isUtf8(bytes) && !bytes.includes(0x1b)) return bytes.toString();
    return codePage && codePage !== UTF_8 ? decodeCodePage(codePage, bytes) : decodeText(bytes);
  }
}

export interface OutlookItem {
  properties: Properties;
  recipients: Properties[];
  attachments: Attached[];
  /** More headers, such as a meeting's place. */
  details?: Record<string, string | undefined>;
}

/** A mail, meeting, task or contact of Outlook's. */
export async function readOutlookItem(
  { properties, recipients, attachments, details }: OutlookItem,
  context: ReadContext,
): Promise<Reading> {
  const text = properties.text.bind(properties);
  // Addresses within Exchange are paths in its directory, which say nothing to a reader.
  const addressIn = (one: Properties, ...ids: number[]) =>
    ids.map((id) => one.text(id)).find((address) => address?.includes("@"));
  const listed = (kind: number, shown: number) =>
    recipients
      .filter((one) => ((one.number(PROPERTY.recipientKind) ?? 1) & 0xf) === kind)
      .map((one) => mailbox(one.text(PROPERTY.name), addressIn(one, PROPERTY.smtpAddress, PROPERTY.address)))
      .join(", ") || text(shown);
  const author = text(PROPERTY.authorName, PROPERTY.senderName);
  const sender = addressIn(
    properties,
    PROPERTY.authorSmtpAddress,
    PROPERTY.authorAddress,
    PROPERTY.senderSmtpAddress,
    PROPERTY.senderAddress,
  );
  const headers = {
    From: mailbox(author, sender),
    To: listed(1, PROPERTY.to),
    Cc: listed(2, PROPERTY.cc),
    Bcc: listed(3, PROPERTY.bcc),
    Date: properties.time(PROPERTY.sent) ?? properties.time(PROPERTY.received),
    Subject: text(PROPERTY.subject, PROPERTY.name),
    ...Object.fromEntries(Object.entries(CONTACT).map(([label, id]) => [label, text(id)])),
    ...details,
  };
  const body = await formattedBody(properties, context).catch(
    (error): Reading => ({ parts: [], gaps: [`The formatted body: ${Unreadable.from(error).message}`] }),
  );
  const message = {
    headers,
    author: author ?? sender,
    formatted: joinLines(body.parts),
    plain: text(PROPERTY.body),
    attachments,
  };
  return { ...readMessage(message, context), gaps: body.gaps };
}

async function formattedBody(properties: Properties, context: ReadContext): Promise<Reading> {
  const [html, packed] = [properties.text(PROPERTY.html), properties.lookup(PROPERTY.rtf)?.bytes];
  if (html) return readHtml(html, context);
  if (!packed?.length) return { parts: [] };
  // The library would read on to the length that the header states.
  if (packed.readUInt32LE() > packed.length + 16) throw new RangeError("it is cut short");
  return readRtf(Buffer.from(decompressRTF(packed as unknown as number[])), context);
}

export function attachmentName(properties: Properties): string | undefined {
  return properties.text(PROPERTY.fileName, PROPERTY.shortFileName, PROPERTY.name);
}
