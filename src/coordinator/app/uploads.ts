import { finished, type Readable } from "node:stream";

/** What holding a chunk costs beyond its bytes, which counts when they come one at a time. */
const OVERHEAD = 512;

interface Upload {
  chunks: Buffer[];
  cost: number;
  began: number;
  /** Tells its sender that it has lost its place. */
  evict(): void;
}

/**
 * The bodies that are arriving, in bounded memory. Anybody can send one, and only a whole one shows whether it is signed.
 * So room is taken from those that have held the most for the longest: GitHub's are small, or at least quick.
 */
export class Uploads {
  private readonly open = new Set<Upload>();
  private held = 0;

  constructor(private readonly room: number) {}

  read(body: Readable, mostBytes: number): Promise<Buffer | "evicted" | "too-large"> {
    return new Promise((resolve, reject) => {
      const upload = { chunks: [], cost: 0, began: performance.now(), evict: () => resolve("evicted") };
      this.open.add(upload);
      let size = 0;
      body.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size <= mostBytes) return this.add(upload, chunk);
        this.end(upload);
        resolve("too-large");
      });
      finished(body, (error) => {
        const chunks = this.end(upload);
        if (error) reject(error);
        else resolve(Buffer.concat(chunks));
      });
    });
  }

  private add(upload: Upload, chunk: Buffer): void {
    if (!this.open.has(upload)) return;
    upload.chunks.push(chunk);
    upload.cost += chunk.length + OVERHEAD;
    this.held += chunk.length + OVERHEAD;
    while (this.held > this.room) {
      const now = performance.now();
      const burden = ({ cost, began }: Upload): number => cost * (now - began);
      const worst = [...this.open].reduce((a, b) => (burden(b) > burden(a) ? b : a));
      this.end(worst);
      worst.evict();
    }
  }

  /** Frees its room, and returns what it held. */
  private end(upload: Upload): Buffer[] {
    if (this.open.delete(upload)) this.held -= upload.cost;
    return upload.chunks.splice(0);
  }
}
