import { z } from "zod";
import { Problem } from "./errors/problem.ts";
import { BlobId, MediaType } from "./image.ts";

/** `megabytes` is for one file as it comes, and `megabytesInAll` for a run's images once they are scaled down. */
export const ATTACHED = { megabytes: 10, images: 12, megabytesInAll: 12 };
export const TOO_LARGE = `it is larger than ${ATTACHED.megabytes} MB`;
export const TOO_MANY_IMAGES = `a run takes only ${ATTACHED.images} images`;

/** Why something that a request points to is left out. */
export class NotRead extends Problem {
  constructor(reason: string) {
    super("usage", reason, "Paste what matters into a comment.");
  }
}

/** Something that a request points to, as it stood at the command. */
export const Material = z.object({
  kind: z.enum(["issue", "code", "attachment"]),
  source: z.string(),
  text: z.string(),
});
export type Material = z.infer<typeof Material>;

/** What a request points to, and the experts were not given, or not whole. */
export const Omission = z.object({ source: z.string(), reason: z.string() });
export type Omission = z.infer<typeof Omission>;

/** An attached image. The board holds its bytes, as the git object `blob`. */
export const StoredImage = z.object({
  source: z.string(),
  mediaType: MediaType,
  blob: BlobId,
  size: z.number(),
});
export type StoredImage = z.infer<typeof StoredImage>;

export const Attached = z.object({ images: z.array(StoredImage), omissions: z.array(Omission) });
export type Attached = z.infer<typeof Attached>;

/** A pull request that seems to do what a request asks for. `closes` is the issue that it names; else it has the same title. */
export const Duplicate = z.object({
  pull: z.number(),
  state: z.enum(["open", "draft", "merged"]),
  closes: z.number().optional(),
});
export type Duplicate = z.infer<typeof Duplicate>;
