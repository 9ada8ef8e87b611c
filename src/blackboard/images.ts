import { Problem } from "../domain/errors/problem.ts";
import type { Image } from "../domain/image.ts";
import type { StoredImage } from "../domain/material.ts";
import { attachedTo, type State } from "../pipeline/state.ts";
import type { Edit, Repository } from "../workspace/git/repository.ts";

const pathOf = ({ blob, mediaType }: StoredImage): string => `.dev-genius/attached/${blob}.${mediaType.split("/")[1]}`;

/** The edits that put new images on the board. The job that logs one has stored it. */
export function newImages(before: State | null, after: State): [string, Edit][] {
  const fresh = attachedTo(after).images.slice(before ? attachedTo(before).images.length : 0);
  return fresh.map((image) => [pathOf(image), { mode: "100644", sha: image.blob }]);
}

export async function loadImage(repository: Repository, board: string, image: StoredImage): Promise<Image> {
  const bytes = await repository.bytes(board, pathOf(image));
  if (!bytes) throw new Problem("log", `The board has lost ${pathOf(image)}.`, "Restore it, or start a new run.");
  return { mediaType: image.mediaType, bytes, caption: `The image ${JSON.stringify(image.source)}:` };
}
