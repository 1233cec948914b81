/** One word for a POSIX shell, whatever it holds. It adds no backslash, as Codex's rules match no line with one. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'"'"'`)}'`;
}
