import { CairnError } from "../../../model/errors.ts";
import { NetworkFailure } from "../../../system/network/failures.ts";
import type { ApiClient } from "../api-client.ts";
import { backOff } from "../http/retry.ts";
import type { HttpResponse } from "../http/transport.ts";

export interface FileStream {
  /** The change that all the bytes are from, and the `base` for an edit of them. */
  seq: number;
  size: number;
  /** Holds a connection until it is read to its end, left early, or aborted. */
  body: AsyncIterable<Uint8Array>;
}

/** How often in a row the connection may break without bringing a new byte. */
const MAX_IDLE_BREAKS = 8;

export async function readStream(
  project: ApiClient,
  path: string,
  { at, signal }: { at?: number | string; signal?: AbortSignal },
): Promise<FileStream> {
  const open = (at?: number | string, headers?: Record<string, string>) => {
    const request = project.requestFor("readFile", { params: { path }, query: { at }, headers, signal });
    return project.connection.request(request, async (response) => response);
  };
  const first = await open(at);
  const seq = Number(first.header("cairn-seq"));
  const size = Number(first.header("cairn-size"));

  async function* body() {
    let response = first;
    for (let done = 0, breaks = 0; ; breaks++) {
      try {
        for await (const chunk of response.body) {
          done += chunk.length;
          breaks = 0;
          yield chunk;
        }
        return;
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof NetworkFailure)) throw error;
        if (done === size) return;
        if (breaks === MAX_IDLE_BREAKS) throw project.connection.unreachable(error);
      }
      await backOff(breaks, { signal });
      response = await open(seq, { range: `bytes=${done}-` });
      await requireRest(response, first);
    }
  }
  return { seq, size, body: body() };
}

/** A proxy may ignore `Range`, and a project may have been made anew under its name. */
async function requireRest(response: HttpResponse, first: HttpResponse): Promise<void> {
  const hashOf = ({ header }: HttpResponse) => header("etag")?.replace("W/", "");
  if (response.status === 206 && hashOf(response) === hashOf(first)) return;
  for await (const _ of response.body) break;
  throw new CairnError(
    "failed",
    "The download broke off, and the server did not send the rest of the file.",
    {
      hint: "Read it again from the start.",
    },
  );
}
