import { ATTACHED, NotRead, type StoredImage, TOO_MANY_IMAGES } from "../../domain/material.ts";
import type { Repository } from "../git/repository.ts";

/** Makes a git object of an attached image, if a run that has those `held` has room for it. Throws NotRead. */
export async function storeImage(
  repository: Repository,
  held: StoredImage[],
  source: string,
  original: Buffer,
): Promise<StoredImage> {
  if (held.length >= ATTACHED.images) throw new NotRead(TOO_MANY_IMAGES);
  const { mediaType, bytes } = await (await import("./fit.ts")).fitImage(original);
  if (held.reduce((sum, { size }) => sum + size, bytes.length) > ATTACHED.megabytesInAll * 2 ** 20)
    throw new NotRead(`it is past the limit of ${ATTACHED.megabytesInAll} MB for all images`);
  const blob = (await repository.git(["hash-object", "-w", "--stdin"], { input: bytes })).trim();
  return { source, mediaType, blob, size: bytes.length };
}
