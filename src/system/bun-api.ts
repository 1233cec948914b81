// As much of Bun's own API as the client uses. Bun's copies of Node's modules are JavaScript, which each command must
// load anew: those for hashes, compression, sockets, HTTP and child processes together take as long as a whole sync.

type Bytes = string | NodeJS.ArrayBufferView;

interface Output {
  bytes(): Promise<Uint8Array>;
  text(): Promise<string>;
}

interface SpawnOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  stdio: [Uint8Array | "ignore", "pipe" | "ignore", "pipe" | "ignore"];
  detached?: boolean;
}

export interface Subprocess {
  stdout: Output;
  stderr: Output;
  exited: Promise<unknown>;
  /** Null if a signal ended it. */
  exitCode: number | null;
  unref(): void;
}

export type Fcntl = (descriptor: number, command: number, argument: number) => number;

export interface BunApi {
  CryptoHasher: {
    new (algorithm: string): unknown;
    hash(algorithm: string, bytes: Bytes, encoding?: string): string | Buffer;
  };
  FFI: { dlopen(library: string, symbols: object): { symbols: { fcntl: Fcntl } } };
  /** Without zlib's header and checksum. */
  deflateSync(bytes: Uint8Array, options: { level?: number }): Uint8Array;
  hash: { adler32(bytes: Uint8Array): number };
  listen(options: { unix: string; socket: { open(socket: { end(): void }): void; data(): void } }): {
    unref(): void;
    stop(): void;
  };
  spawn(command: string[], options: SpawnOptions): Subprocess;
}

/** Undefined on Node. */
export const bun = (globalThis as { Bun?: BunApi }).Bun;
