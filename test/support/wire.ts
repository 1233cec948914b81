import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Stands before a server on loopback, counts the bytes that pass each way, and can cut the line. */
export class Wire {
  up = 0;
  down = 0;
  /** Once this many more bytes have passed, every connection breaks, and `onCut` is called. */
  cutAfter = Number.POSITIVE_INFINITY;
  onCut = undefined;
  sockets = new Set();

  static async before(url) {
    const wire = new Wire();
    wire.server = createServer((client) => {
      const server = connect(Number(new URL(url).port), "127.0.0.1");
      wire.join(client, server, "up");
      wire.join(server, client, "down");
    });
    await once(wire.server.listen(0, "127.0.0.1"), "listening");
    return Object.assign(wire, { url: `http://127.0.0.1:${wire.server.address().port}` });
  }

  join(from, to, direction) {
    this.sockets.add(from);
    from.on("error", () => to.destroy()).on("close", () => this.sockets.delete(from));
    from.pipe(to);
    from.on("data", ({ length }) => {
      this[direction] += length;
      this.cutAfter -= length;
      if (this.cutAfter > 0) return;
      this.cutAfter = Number.POSITIVE_INFINITY;
      this.onCut?.();
      for (const socket of this.sockets) socket.destroy();
    });
  }

  /** The bytes that pass, both ways, while `work` runs. */
  async during(work) {
    const before = this.up + this.down;
    await work();
    return this.up + this.down - before;
  }

  close() {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }
}
