import { BLACKBOARD, picturePath } from "../domain/folders.ts";
import type { Output } from "../domain/outputs/outputs.ts";
import { blobsOf } from "../domain/outputs/pages.ts";
import type { Edit } from "../workspace/git/repository.ts";

/** The files that an output's pictures become. Those that `log` names are on the board, and may not be in this job. */
export function pictureEdits(output: Output | undefined, log: string): [string, Edit][] {
  const checks = (output?.kind === "verification" && output.quality) || [];
  return checks
    .flatMap(({ pictures = [] }) => blobsOf(pictures))
    .filter((sha) => !log.includes(sha))
    .map((sha) => [`${BLACKBOARD}/${picturePath(sha)}`, { mode: "100644", sha }]);
}
