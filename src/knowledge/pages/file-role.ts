/** Obsidian's settings and its bin, and the files that Git reads. */
const HOUSEKEEPING = /^\.(obsidian|trash)\/|(^|\/)\.git(attributes|ignore|keep)$/i;
const ATTACHMENT =
  /\.(avif|bmp|gif|heic|jpe?g|png|svg|tiff?|webp|pdf|flac|m4a|mp3|ogg|wav|3gp|mkv|mov|mp4|ogv|webm|canvas|base|excalidraw)$/i;

/** What a file is to a knowledge project. Undefined for one that has no place there. */
export function roleOfFile(path: string): "page" | "attachment" | "housekeeping" | undefined {
  if (HOUSEKEEPING.test(path)) return "housekeeping";
  if (/\.md$/i.test(path)) return "page";
  return ATTACHMENT.test(path) ? "attachment" : undefined;
}
