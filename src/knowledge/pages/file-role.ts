/** Obsidian's settings and its bin, and the files that Git reads. */
const TOOL_FILE = /^\.(obsidian|trash)\/|(^|\/)\.git(attributes|ignore|keep)$/i;
const ATTACHMENT =
  /\.(avif|bmp|gif|heic|jpe?g|png|svg|tiff?|webp|pdf|flac|m4a|mp3|ogg|wav|3gp|mkv|mov|mp4|ogv|webm|canvas|base|excalidraw)$/i;

/** What a file is in a knowledge project. Undefined if it is not allowed there. */
export function roleOfFile(path: string): "page" | "attachment" | "tool-file" | undefined {
  if (TOOL_FILE.test(path)) return "tool-file";
  if (/\.md$/i.test(path)) return "page";
  return ATTACHMENT.test(path) ? "attachment" : undefined;
}
