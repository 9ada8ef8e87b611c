import { type LeftOut, leftOutBy } from "../conventions/left-out.ts";
import { isLockfile } from "../testing/ecosystems/index.ts";
import { isAttributesFile } from "../workspace/git/attributes.ts";
import { readFiles } from "../workspace/git/blobs.ts";
import type { StepContext } from "./step.ts";

/** By the base's attributes, so that a change cannot hide its own files. */
export async function leftOutOf({ repository, state, settings }: StepContext): Promise<LeftOut> {
  const attributes = await readFiles(repository, await repository.files(state.base.sha), isAttributesFile);
  return leftOutBy({ attributes, overrides: settings.conventions.leaveOut ?? [], isLockfile });
}
