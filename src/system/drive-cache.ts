const F_FULLFSYNC = 51;

type Fcntl = (descriptor: number, command: number) => number;
interface Ffi {
  dlopen(library: string, symbols: object): { symbols: { fcntl: Fcntl } };
}

let fcntl: Fcntl | undefined;

/**
 * Completes an fsync. On macOS that leaves the bytes in the drive's own cache, which Node then empties and Bun does
 * not. Like Node, this accepts a refusal, which is what a network share gives.
 */
export function emptyDriveCache(descriptor: number): void {
  if (process.platform !== "darwin" || !process.versions.bun) return;
  fcntl ??= (process.getBuiltinModule("bun:ffi") as Ffi).dlopen("/usr/lib/libSystem.B.dylib", {
    fcntl: { args: ["i32", "i32"], returns: "i32" },
  }).symbols.fcntl;
  fcntl(descriptor, F_FULLFSYNC);
}
