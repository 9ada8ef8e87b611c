import { randomUUID } from "node:crypto";

// GitHub knows when a workflow run has ended, but nobody knows that of an App's job. So its id says when it will have.

export function leasedJobId(expiresAt: number): string {
  return `app-${Math.round(expiresAt)}-${randomUUID().slice(0, 8)}`;
}

/** Undefined if the id is not that of an App's job. */
export function leaseIsOver(id: string): boolean | undefined {
  const expiresAt = /^app-(\d+)-/.exec(id)?.[1];
  return expiresAt === undefined ? undefined : Date.now() > Number(expiresAt);
}
