const PARENT = process.ppid;

/**
 * Call before creating a file. A search process hears of its server's death only between calls,
 * and by then another server may be using the folder.
 */
export function exitIfOrphaned(): void {
  if (process.ppid !== PARENT) process.exit(1);
}
