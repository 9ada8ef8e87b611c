import { runInNewContext } from "node:vm";
import { brotliDecompressSync, inflateSync } from "node:zlib";
import jpeg from "jpeg-js";
import { GifReader } from "omggif";
import { PNG } from "pngjs";
import type { MediaType } from "../../domain/image.ts";

/** Four bytes a pixel: red, green, blue and alpha. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8Array;
}

/** Each throws on a damaged file, and on one that holds more than the `count` pixels that its header names. */
export const DECODERS: Record<MediaType, (bytes: Buffer, count: number) => Pixels | Promise<Pixels>> = {
  "image/png": (bytes, count) => PNG.sync.read(boundedPng(bytes, count)),
  "image/jpeg": (bytes, count) =>
    inTime(count, () => jpeg.decode(bytes, { maxResolutionInMP: (count + 1) / 1e6, maxMemoryUsageInMB: 768 })),
  "image/gif": (bytes, count) => inTime(count, () => firstFrame(bytes)),
  "image/webp": decodeWebp,
};

/** The file up to its end mark. pngjs obeys a second header, and inflates an interlaced image with no limit. */
function boundedPng(bytes: Buffer, count: number): Buffer {
  const data: Buffer[] = [];
  let end = 8;
  for (let type = ""; type !== "IEND"; end += bytes.readUInt32BE(end) + 12) {
    type = bytes.toString("latin1", end + 4, end + 8);
    if ((type === "IHDR") !== (end === 8)) throw new Error("The header is out of place");
    if (type === "IDAT") data.push(bytes.subarray(end + 8, end + 8 + bytes.readUInt32BE(end)));
  }
  // Eight bytes a pixel at most, and one for each line.
  inflateSync(Buffer.concat(data), { maxOutputLength: count * 9 });
  return bytes.subarray(0, end);
}

function firstFrame(bytes: Buffer): Pixels {
  const gif = new GifReader(bytes);
  const { width, height } = gif;
  const frame = gif.frameInfo(0);
  if (frame.width * frame.height > width * height) throw new Error("The frame is larger than the image");
  const data = new Uint8Array(width * height * 4);
  gif.decodeAndBlitFrameRGBA(0, data);
  return { width, height, data };
}

/** A small file can keep these decoders in a loop, which only a script's time limit interrupts. */
function inTime(count: number, decode: () => Pixels): Pixels {
  return runInNewContext("decode()", { decode }, { timeout: 2000 + Math.ceil(count / 500) });
}

async function decodeWebp(bytes: Buffer): Promise<Pixels> {
  const { default: decode, init } = await import("@jsquash/webp/decode.js");
  const wasm = await import("@jsquash/webp/codec/dec/webp_dec.wasm?brotli");
  await init({ wasmBinary: brotliDecompressSync(Buffer.from(wasm.default, "base64")) });
  const { width, height, data } = await decode(new Uint8Array(bytes).buffer);
  return { width, height, data: new Uint8Array(data) };
}
