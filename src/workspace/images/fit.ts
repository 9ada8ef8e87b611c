import { imageDimensionsFromData } from "image-dimensions";
import jpeg from "jpeg-js";
import { Pica } from "pica";
import { PNG } from "pngjs";
import { IMAGE_LIMITS, type Image, MediaType } from "../../domain/image.ts";
import { NotRead } from "../../domain/material.ts";
import { DECODERS, type Pixels } from "./decode.ts";

const MOST_MEGAPIXELS = 25;

/** The image as a model takes it. It is always decoded, since the API refuses a whole request over a damaged one. */
export async function fitImage(bytes: Buffer): Promise<Image> {
  const { type, width = 0, height = 0 } = imageDimensionsFromData(bytes) ?? {};
  const { data: mediaType } = MediaType.safeParse(`image/${type}`);
  if (!mediaType || width * height === 0) throw new NotRead("it is not a PNG, JPEG, GIF or WebP image");
  if (width * height > MOST_MEGAPIXELS * 1e6) throw new NotRead(`it has more than ${MOST_MEGAPIXELS} million pixels`);
  let pixels: Pixels;
  try {
    pixels = await DECODERS[mediaType](bytes, width * height);
  } catch {
    throw new NotRead(`it is a damaged image${type === "webp" ? ", or an animated WebP" : ""}`);
  }
  const scale = IMAGE_LIMITS.side / Math.max(width, height);
  // Not every model takes an animation, so a GIF becomes its first frame.
  if (scale >= 1 && bytes.length <= IMAGE_LIMITS.bytes && type !== "gif") return { mediaType, bytes };
  return encoded(scale < 1 ? await scaled(pixels, scale) : pixels, type === "jpeg");
}

async function scaled(pixels: Pixels, scale: number): Promise<Pixels> {
  const [toWidth = 1, toHeight = 1] = [pixels.width, pixels.height].map((side) => Math.round(side * scale) || 1);
  const options = { src: pixels.data, width: pixels.width, height: pixels.height, toWidth, toHeight };
  const data = await new Pica({ features: ["js"] }).resizeBuffer(options);
  return { width: toWidth, height: toHeight, data };
}

/** A PNG keeps text sharp, so only a photograph, or what is as hard to compress, becomes a JPEG. */
function encoded({ width, height, data }: Pixels, isPhoto: boolean): Image {
  const bitmap = { width, height, data: Buffer.from(data) };
  const png = isPhoto ? undefined : PNG.sync.write(bitmap as PNG, { filterType: 4 });
  if (png && png.length <= IMAGE_LIMITS.bytes) return { mediaType: "image/png", bytes: png };
  for (const quality of [85, 40]) {
    const bytes = jpeg.encode(bitmap, quality).data;
    if (bytes.length <= IMAGE_LIMITS.bytes) return { mediaType: "image/jpeg", bytes };
  }
  throw new NotRead("it cannot be made small enough");
}
