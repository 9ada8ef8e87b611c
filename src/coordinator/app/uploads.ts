/** What holding a chunk costs beyond its bytes, which counts when they come one at a time. */
const OVERHEAD = 512;

export interface Upload {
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

  begin(evict: () => void): Upload {
    const upload = { chunks: [], cost: 0, began: performance.now(), evict };
    this.open.add(upload);
    return upload;
  }

  add(upload: Upload, chunk: Buffer): void {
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
  end(upload: Upload): Buffer[] {
    if (this.open.delete(upload)) this.held -= upload.cost;
    return upload.chunks.splice(0);
  }
}
