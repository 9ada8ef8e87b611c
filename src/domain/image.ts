import { z } from "zod";

export const MediaType = z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]);
export type MediaType = z.infer<typeof MediaType>;

/** What every model takes, however many images a request holds. The bytes make 5 MB of base64. */
export const IMAGE_LIMITS = { side: 2000, bytes: 3_750_000 };

/** A picture for a model, within `IMAGE_LIMITS`. */
export interface Image {
  mediaType: MediaType;
  bytes: Buffer;
  /** Said just before it, so that the model can tell it from the others. */
  caption?: string;
}

/** The id of an image's file in git. */
export const BlobId = z.string().regex(/^[0-9a-f]{40,64}$/);
