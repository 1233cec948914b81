import PostalMime, { type Address, type Attachment } from "postal-mime";
import { withLineFeeds } from "../../../model/content.ts";
import { decodeText } from "../decode-text.ts";
import { readHtml } from "../markup/html.ts";
import { type ReadContext, type Reading, Unreadable } from "../reading.ts";
import { joinLines } from "../text.ts";
import { type Attached, mailbox, readMessage } from "./message.ts";

const CIPHERTEXT = /^multipart\/encrypted|smime-type="?(?:auth)?enveloped-data/i;
/** What a saved web page brings along for its looks. */
const PAGE_RESOURCE =
  /^(?:text\/(?:css|xml)|font\/|application\/(?:x-)?(?:font|javascript|mso|vnd\.ms-officetheme)|text\/javascript|image\/(?:x-icon|vnd\.microsoft\.icon))/;
const EXTENSIONS: Record<string, string> = {
  "message/rfc822": "eml",
  "text/html": "html",
  "text/plain": "txt",
};
const MESSAGE_START =
  /(?<=^|\n)From \S+ .*\d\d:\d\d.*\r?\n(?=>?[\w-]+:? )|(?<=^|\n\r?\n)From .*\r?\n(?=[\w-]+:)/g;
const UUENCODED = /^begin [0-7]{3,4} (.+)\n((?:[ -`]*\n)+?)end$/gm;

/** A mail in MIME's form: EML, Apple's EMLX, or a web page saved as MHTML. */
export async function readMail(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const mail = await PostalMime.parse(sourceOf(bytes), { forceRfc822Attachments: true });
  if (mail.headers.some(({ key, value }) => key === "content-type" && CIPHERTEXT.test(value)))
    throw Unreadable.encrypted();
  const isPage =
    !mail.to &&
    mail.headers.some(({ key, value }) => key === "content-type" && /^multipart\/related/i.test(value));
  const attachments: Attached[] = mail.attachments
    .filter(({ mimeType }) => !isPage || !PAGE_RESOURCE.test(mimeType))
    .map((file) => ({ ...attached(file), isPicture: isPage && file.mimeType.startsWith("image/") }));
  const plain = mail.text?.replace(UUENCODED, (_, name: string, lines: string) => {
    attachments.push({ name, content: uudecode(lines) });
    return "";
  });
  if (plain?.includes("-----BEGIN PGP MESSAGE-----")) context.omit("an encrypted passage");
  const headers = {
    From: addressList(mail.from && [mail.from]),
    To: addressList(mail.to),
    Cc: addressList(mail.cc),
    Bcc: addressList(mail.bcc),
    Date: mail.date,
    Subject: mail.subject,
  };
  const formatted = mail.html && joinLines(readHtml(mail.html, context).parts);
  return readMessage(
    { headers, author: mail.from?.name || mail.from?.address, formatted, plain, attachments },
    context,
  );
}

/** Many mails in one file, each after a line that starts with `From `. */
export async function readMbox(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const sources = withLineFeeds(bytes.toString("latin1").replace(/^.*From.*[\r\n]/, ""))
    .split(MESSAGE_START)
    .filter((source) => source.trim());
  const readings: Reading[] = [];
  for (const [index, source] of sources.entries()) {
    if (Date.now() > context.deadline) {
      readings.push({ parts: [], gaps: [`Time ran out after ${index} of ${sources.length} messages.`] });
      break;
    }
    const failed = (error: unknown) => ({
      parts: [],
      gaps: [`Message ${index + 1}: ${Unreadable.from(error).message}`],
    });
    readings.push(
      await readMail(Buffer.from(source.replace(/^>(>*From )/gm, "$1"), "latin1"), context).catch(failed),
    );
  }
  return {
    parts: [readings.flatMap(({ parts }) => parts).join("\n\n")],
    gaps: readings.flatMap(({ gaps }) => gaps ?? []),
    metadata: readings.length === 1 ? readings[0]?.metadata : undefined,
  };
}

function sourceOf(bytes: Buffer): Buffer {
  const text = withLineFeeds(bytes.toString("latin1").replace(/^(?:\xef\xbb\xbf)?\s*/, ""));
  // EMLX gives the mail's length first, and puts Apple's own notes after it.
  const [first = "", length] = /^(\d+) *\r?\n/.exec(text) ?? [];
  const source = Buffer.from(
    length ? text.slice(first.length, first.length + Number(length)) : text,
    "latin1",
  );
  // Without a stated encoding, the library would assume UTF-8.
  return /charset\s*=|Content-Transfer-Encoding:\s*binary/i.test(text)
    ? source
    : Buffer.from(decodeText(source));
}

function addressList(addresses: Address[] = []): string {
  return addresses
    .flatMap((address) => address.group ?? [address])
    .map(({ name, address }) => mailbox(name, address))
    .join(", ");
}

function attached({ filename, mimeType: type, content }: Attachment): Attached {
  const extension = filename && type !== "message/rfc822" ? undefined : EXTENSIONS[type];
  return { name: filename ?? type, type, extension, content: Buffer.from(content as ArrayBuffer) };
}

/** How mail carried files before MIME. It is Base64 with other letters, and each line starts with its length. */
function uudecode(lines: string): Buffer {
  const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const sixBits = (letter: string) => (letter.charCodeAt(0) - 32) & 63;
  const decode = (line: string) =>
    Buffer.from([...line.slice(1)].map((letter) => alphabet[sixBits(letter)]).join(""), "base64").subarray(
      0,
      sixBits(line),
    );
  return Buffer.concat(lines.split("\n").map(decode));
}
