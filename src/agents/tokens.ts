/** Overestimates the tokens of prose and figures, in any script. */
const BYTES_PER_TOKEN = 3;

export function estimateTokens(content: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(content)) / BYTES_PER_TOKEN);
}
