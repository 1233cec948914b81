import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { fingerprint } from "../../src/client/folder/disk.ts";

const CALLS =
  "?open,openat,write,writev,pwrite64,sendto,ftruncate,copy_file_range,sendfile,fsync,fdatasync,syncfs," +
  "?rename,?renameat,renameat2,?unlink,unlinkat,?mkdir,mkdirat,?rmdir,chdir";

/** The words that go before a command to record what it does to the disk. */
export const traceInto = (file) => [
  "strace",
  "-fzyqq",
  "-xx",
  "-s",
  "4000000",
  "-e",
  `trace=${CALLS}`,
  "-o",
  file,
];

const bytesOf = (escaped) => Buffer.from(escaped.replaceAll("\\x", ""), "hex");
const newFolder = () => ({ names: new Map(), first: new Map() });

/**
 * A folder on a disk that promises no more than POSIX does. A file's bytes are safe once the file is flushed, and a
 * name once its folder is. Of the rest, a power cut keeps any part, in any order. Only a rename is whole or absent.
 */
export class Disk {
  /** What the command did, in order: `write`, `name`, `flush` and `send`. */
  events = [];

  /** Takes the folder as it is before the command, and as flushed. */
  constructor(dir) {
    this.dir = dir;
    this.root = this.load(dir);
  }

  load(path) {
    const stats = lstatSync(path, { bigint: true });
    if (!stats.isDirectory()) {
      const bytes = readFileSync(path);
      return { bytes, first: bytes, fingerprint: fingerprint(stats) };
    }
    const first = new Map(readdirSync(path).map((name) => [name, this.load(join(path, name))]));
    return { first, names: new Map(first) };
  }

  /** Has a file that was edited just before the command not be on the disk yet. It held `before`. */
  notFlushed(path, before) {
    const node = this.find(join(this.dir, path));
    node.first = Buffer.from(before);
    this.events.push({ kind: "write", node, bytes: node.bytes });
  }

  find(path) {
    const names = relative(this.dir, path).split("/").filter(Boolean);
    return names.reduce((node, name) => node?.names?.get(name), this.root);
  }

  /** Reads what strace wrote. */
  record(traceFile) {
    const folders = new Map();
    for (const line of readFileSync(traceFile, "latin1").split("\n")) {
      const [, pid, call, args, result] = /^(\d+) +(\w+)\((.*)\) += (\d+)/.exec(line) ?? [];
      if (!call) continue;
      const texts = [...args.matchAll(/"([^"]*)"/g)].map(([, text]) => bytesOf(text));
      const open = [...args.matchAll(/<([^>]*)>/g)].map(([, text]) => bytesOf(text).toString());
      const path = (index) => resolve(open[index] ?? folders.get(pid) ?? this.dir, texts[index].toString());
      if (call === "chdir") folders.set(pid, path(0));
      else if (/^open/.test(call)) this.open(path(0), args);
      else if (/^mkdir/.test(call)) this.name([path(0), newFolder()]);
      else if (/^rename/.test(call)) this.name([path(1), this.find(path(0))], [path(0)]);
      else if (/^(unlink|rmdir)/.test(call)) this.name([path(0)]);
      else if (call === "ftruncate") this.truncate(open[0], Number(args.split(", ").at(-1)));
      else if (call === "syncfs") this.events.push({ kind: "flush", isAll: true });
      else if (/sync$/.test(call)) this.events.push({ kind: "flush", node: this.find(open[0]) });
      else if (call === "copy_file_range") this.put(open[1], () => this.bytesAt(open[0]), result);
      else if (call === "sendfile") this.put(open[0], () => this.bytesAt(open[1]), result);
      else if (/^socket/.test(open[0]) && /^POST \S+\/update/.test(texts[0]))
        this.events.push({ kind: "send" });
      else this.put(open[0], () => Buffer.concat(texts), result);
    }
  }

  bytesAt = (path) => this.find(path)?.bytes ?? readFileSync(path);

  open(path, flags) {
    const node = this.find(path);
    if (!node && flags.includes("O_CREAT"))
      this.name([path, { bytes: Buffer.alloc(0), first: Buffer.alloc(0) }]);
    else if (node && flags.includes("O_TRUNC")) this.write(node, Buffer.alloc(0));
    // Bun replaces a file's content by writing over it, and then cutting off what is left of the old.
    if (node?.bytes && /O_WRONLY|O_RDWR/.test(flags))
      node.offset = flags.includes("O_APPEND") ? undefined : 0;
  }

  put(path, getBytes, count) {
    const node = path.startsWith("/") && this.find(path);
    if (!node?.bytes) return;
    const start = node.offset ?? node.bytes.length;
    node.offset = start + Number(count);
    const added = getBytes().subarray(0, Number(count));
    this.write(node, Buffer.concat([node.bytes.subarray(0, start), added, node.bytes.subarray(node.offset)]));
  }

  truncate(path, length) {
    const node = this.find(path);
    if (!node?.bytes || node.bytes.length === length) return;
    node.offset = undefined;
    this.write(node, Buffer.concat([node.bytes], length));
  }

  write(node, bytes) {
    node.bytes = bytes;
    this.events.push({ kind: "write", node, bytes });
  }

  name(...pairs) {
    const changes = pairs.map(([path, node]) => ({
      folder: this.find(dirname(path)),
      name: basename(path),
      node,
    }));
    if (!changes.every(({ folder }) => folder)) return;
    for (const change of changes) apply(change.folder.names, change);
    this.events.push({
      kind: "name",
      node: changes[0].folder,
      changes,
      path: relative(this.dir, pairs[0][0]),
    });
  }

  /** The numbers of events after which a cut can leave something new: the last change before each wait, and each name. */
  steps() {
    const { events } = this;
    const isStep = ({ kind, changes, path }, index) =>
      (kind === "flush" && events[index + 1]?.kind !== "flush") ||
      (kind !== "flush" && events[index + 1]?.kind === "flush") ||
      (kind === "name" && (changes.length > 1 || !changes[0].node) && !/\/(turns|objects)\//.test(path));
    return [...events.keys()].filter((index) => isStep(events[index], index)).map((index) => index + 1);
  }

  /**
   * Writes into `dir` what a power cut after `count` events leaves. Each unflushed change survives by that `chance`,
   * but an unflushed change of the name `lost` never does.
   */
  cut(count, dir, random, chance, lost) {
    const events = this.events.slice(0, count);
    const isSafe = (node, index) =>
      events.some(
        (later, at) => at > index && later.kind === "flush" && (later.isAll || later.node === node),
      );
    const left = new Map();
    const names = (folder) => left.get(folder) ?? left.set(folder, new Map(folder.first)).get(folder);
    for (const [index, { kind, node, bytes, changes, path }] of events.entries()) {
      if (kind === "write") {
        const isKept = isSafe(node, index) || random() < chance / 2;
        left.set(node, isKept ? bytes : torn(left.get(node) ?? node.first, bytes, random));
      } else if (kind === "name" && (isSafe(node, index) || (random() < chance && path !== lost)))
        for (const change of changes) apply(names(change.folder), change);
    }
    const renamed = [];
    const save = (node, path) => {
      if (node.names) {
        mkdirSync(path, { recursive: true });
        for (const [name, inner] of names(node)) if (name !== "turns") save(inner, join(path, name));
        return;
      }
      writeFileSync(path, left.get(node) ?? node.first);
      if (node.fingerprint && (left.get(node) ?? node.first).equals(node.bytes))
        renamed.push([node.fingerprint, fingerprint(lstatSync(path, { bigint: true }))]);
    };
    save(this.root, dir);
    return renamed;
  }
}

function apply(names, { name, node }) {
  if (node) names.set(name, node);
  else names.delete(name);
}

/** The bytes as they were, cut short, or with zeros for what was new. */
function torn(before, after, random) {
  const kept = after.subarray(0, before.length).equals(before) ? before : Buffer.alloc(0);
  const short = after.subarray(0, kept.length + Math.floor(random() * (after.length - kept.length)));
  return [before, short, Buffer.concat([kept], after.length)][Math.floor(random() * 3)];
}
