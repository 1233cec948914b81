import { analyse } from "chardet";
import { encodingSample } from "./encoding.ts";

/** The likeliest encoding of a text that is not UTF-8. It has a file of its own, since its library is large. */
export function guessEncoding(bytes: Uint8Array): string | undefined {
  return analyse(encodingSample(bytes)).find(({ name }) => name !== "UTF-8")?.name;
}
