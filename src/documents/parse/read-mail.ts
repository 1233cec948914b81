import PostalMime, { type Address, type Attachment, type Email } from "postal-mime";
import { withLineFeeds } from "../../model/content.ts";
import { readHtml } from "./markup/html.ts";
import { type ReadContext, type Reading, Unreadable } from "./reading.ts";
import { joinLines, labelled } from "./text.ts";

const SIGNATURE = /^application\/(?:x-)?(?:pkcs7|pgp)-signature$/;
const CIPHERTEXT = /^multipart\/encrypted|smime-type="?(?:auth)?enveloped-data/i;

export async function readMail(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const source = Buffer.from(withLineFeeds(bytes.toString("latin1")), "latin1");
  const mail = await PostalMime.parse(source, { forceRfc822Attachments: true });
  if (mail.headers.some(({ key, value }) => key === "content-type" && CIPHERTEXT.test(value))) {
    throw Unreadable.encrypted();
  }
  const attachments = mail.attachments.map((attachment) => attachmentLine(attachment, context));
  return {
    parts: [[headerLines(mail), bodyOf(mail), ...attachments].filter(Boolean).join("\n\n")],
    metadata: { title: mail.subject, author: mail.from?.name || mail.from?.address, created: mail.date },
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

function attachmentLine({ filename, mimeType, content }: Attachment, context: ReadContext): string {
  const name = filename ?? mimeType;
  if (SIGNATURE.test(mimeType)) return labelled("Attachment", name);
  const extension = mimeType === "message/rfc822" ? "eml" : undefined;
  return context.embed({ name, extension, content: Buffer.from(content as ArrayBuffer) });
}
