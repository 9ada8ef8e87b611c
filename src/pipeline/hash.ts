import { createHash } from "node:crypto";

export function hashOf(value: unknown): string {
  const sorted = (_: string, part: unknown): unknown =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  return createHash("sha256").update(JSON.stringify(value, sorted)).digest("hex").slice(0, 16);
}

const partHashes = new WeakMap<object, string>();

/** For a part of an accepted output, which is never changed in place and is asked about at every decision. */
export function hashOfPart(part: object): string {
  const hash = partHashes.get(part) ?? hashOf(part);
  partHashes.set(part, hash);
  return hash;
}
