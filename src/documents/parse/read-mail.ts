import PostalMime, { type Address, type Attachment, type Email } from "postal-mime";
import { withLineFeeds } from "../../model/content.ts";
import { extensionOf } from "../../model/paths.ts";
import { readHtml } from "./markup/html.ts";
import { type ReadContext, type Reading, Unreadable } from "./reading.ts";
import { joinLines, labelled } from "./text.ts";

const MAX_ATTACHMENTS = 200;
const SIGNATURE = /^application\/(?:x-)?(?:pkcs7|pgp)-signature$/;
const CIPHERTEXT = /^multipart\/encrypted|smime-type="?(?:auth)?enveloped-data/i;

export async function readMail(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const source = Buffer.from(withLineFeeds(bytes.toString("latin1")), "latin1");
  const mail = await PostalMime.parse(source, { forceRfc822Attachments: true });
  if (mail.headers.some(({ key, value }) => key === "content-type" && CIPHERTEXT.test(value))) {
    throw Unreadable.encrypted();
  }
  const readings: Reading[] = [{ parts: [headerLines(mail), bodyOf(mail)] }];
  for (const attachment of mail.attachments.slice(0, MAX_ATTACHMENTS)) {
    readings.push(await readAttachment(attachment, context));
  }
  const gaps = readings.flatMap((reading) => reading.gaps ?? []);
  if (mail.attachments.length > MAX_ATTACHMENTS)
    gaps.unshift(`Only ${MAX_ATTACHMENTS} attachments were read.`);
  return {
    parts: [readings.flatMap((reading) => reading.parts.filter(Boolean)).join("\n\n")],
    metadata: { title: mail.subject, author: mail.from?.name || mail.from?.address, created: mail.date },
    gaps,
    needsOcr: readings.some((reading) => reading.needsOcr),
  };
}

function headerLines(mail: Email): string {
  return joinLines([
    labelled("From", addressList(mail.from && [mail.from])),
    labelled("To", addressList(mail.to)),
    labelled("Cc", addressList(mail.cc)),
    labelled("Bcc", addressList(mail.bcc)),
    labelled("Date", mail.date),
    labelled("Subject", mail.subject),
  ]);
}

/** The HTML version keeps table rows together. The plain one adds the lines that only it has. */
function bodyOf({ html, text = "" }: Email): string {
  if (!html) return text;
  const shown = joinLines(readHtml(html).parts);
  const wordsIn = (passage: string) => passage.replace(/https?:\S+/g, "").match(/[\p{L}\p{N}]+/gu) ?? [];
  const known = new Set(wordsIn(shown));
  return joinLines([
    shown,
    ...text.split("\n").filter((line) => wordsIn(line).some((word) => !known.has(word))),
  ]);
}

function addressList(addresses: Address[] = []): string {
  const mailboxes = addresses.flatMap((address) => address.group ?? [address]);
  return mailboxes.map(({ name, address }) => (address ? `${name} <${address}>`.trim() : name)).join(", ");
}

async function readAttachment(attachment: Attachment, context: ReadContext): Promise<Reading> {
  const { mimeType, content } = attachment;
  const name = attachment.filename ?? mimeType;
  const heading = labelled("Attachment", name);
  if (SIGNATURE.test(mimeType)) return { parts: [heading] };
  try {
    const extension = mimeType === "message/rfc822" ? "eml" : extensionOf(name);
    const reading = await context.readAttachment(Buffer.from(content as ArrayBuffer), extension);
    const gaps = reading.gaps?.map((gap) => `${name}: ${gap}`);
    return { parts: [heading, ...reading.parts], gaps, needsOcr: reading.needsOcr };
  } catch (error) {
    return { parts: [heading], gaps: [`${name}: ${Unreadable.from(error).message}`] };
  }
}
