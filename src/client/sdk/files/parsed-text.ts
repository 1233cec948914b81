import type { DocumentFacts, TextHeader } from "../../../model/document.ts";
import type { ApiClient } from "../api-client.ts";
import { bytesOf } from "../http/transport.ts";

export interface ParsedText extends DocumentFacts {
  text: string;
  /** The text goes on past `maxBytes`. */
  truncated: boolean;
}

export function readParsed(
  project: ApiClient,
  path: string,
  { at, maxBytes = Number.POSITIVE_INFINITY }: { at: number | string; maxBytes?: number },
): Promise<ParsedText | undefined> {
  return project.connection.request(
    project.requestFor("readTexts", { body: { at, paths: [path] } }),
    async ({ body }) => {
      const bytes = await bytesOf({ body: upTo(body, maxBytes) });
      const end = bytes.indexOf(10);
      if (end < 0) return undefined;
      const decoder = new TextDecoder();
      const header: TextHeader = JSON.parse(decoder.decode(bytes.subarray(0, end)));
      const { path: _path, size: _size, textBytes = 0, ...facts } = header;
      const text = bytes.subarray(end + 1);
      return { ...facts, text: decoder.decode(text, { stream: true }), truncated: text.length < textBytes };
    },
  );
}

/** Stops reading after the chunk that reaches `maxBytes`. */
async function* upTo(body: AsyncIterable<Uint8Array>, maxBytes: number): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of body) {
    yield chunk;
    size += chunk.length;
    if (size >= maxBytes) return;
  }
}
