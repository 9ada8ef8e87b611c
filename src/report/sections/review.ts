import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { at } from "../../domain/outputs/plan.ts";
import type { Voice } from "../../text/escape.ts";
import { count, some } from "../../text/wording.ts";

/** What a review owes to the one before it. A finding that still stands is only pointed at. */
export function sinceLastReview({ since, standing = [], closed = [] }: OutputOf<"review">, voice: Voice): string[] {
  const last = `since the review of ${since?.head.slice(0, 10)}`;
  const places = standing.map((finding) => `${voice.name(at(finding))} (${finding.severity})`);
  return [
    since && (since.files > 0 ? `Only what is new ${last} was read.` : `Nothing is new ${last}.`),
    closed.length > 0 && `Mended: ${count(closed.length, "earlier finding")}.`,
    standing.length > 0 && `Reported earlier, and still open: ${some(places, 30)}.`,
  ].flatMap((line) => line || []);
}
