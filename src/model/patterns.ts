/** A pattern that matches just this text, for JavaScript and for `grep` alike. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
