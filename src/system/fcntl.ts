// What only the system call `fcntl` can do. Bun can make it, and Node cannot.
import { bun, type Fcntl } from "./bun-api.ts";

/** musl answers to glibc's name too. */
const LIBC = process.platform === "darwin" ? "/usr/lib/libSystem.B.dylib" : "libc.so.6";
const F_FULLFSYNC = 51;
const F_SETSIG = 10;
const F_SETLEASE = 1024;
const F_RDLCK = 0;
const F_UNLCK = 2;
const SIGURG = 23;

let loaded: Fcntl | undefined;

function fcntl(descriptor: number, command: number, argument = 0): number | undefined {
  loaded ??= bun?.FFI.dlopen(LIBC, { fcntl: { args: ["i32", "i32", "i32"], returns: "i32" } }).symbols.fcntl;
  return loaded?.(descriptor, command, argument);
}

/**
 * Completes an fsync. On macOS that leaves the bytes in the drive's own cache, which Node then empties and Bun does
 * not. Like Node, this accepts a refusal, which is what a network share gives.
 */
export function emptyDriveCache(descriptor: number): void {
  if (process.platform === "darwin") fcntl(descriptor, F_FULLFSYNC);
}

export const CAN_LEASE = bun !== undefined && process.platform === "linux";

/**
 * Linux grants a read lease only on a file that no process has open for writing. A refusal proves nothing: the file may
 * be another user's, or on a file system without leases.
 */
export function grantsReadLease(descriptor: number): boolean {
  try {
    // A writer that comes while the lease is held sends us a signal, and the usual one would end this process.
    if (!CAN_LEASE || fcntl(descriptor, F_SETSIG, SIGURG) !== 0) return false;
    return fcntl(descriptor, F_SETLEASE, F_RDLCK) === 0 && fcntl(descriptor, F_SETLEASE, F_UNLCK) === 0;
  } catch {
    // Bun cannot call C where a security policy forbids it to generate code.
    return false;
  }
}
