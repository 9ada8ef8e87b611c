import { randomBytes } from "node:crypto";
import jpeg from "jpeg-js";
import { GifWriter } from "omggif";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { fitImage } from "../../src/workspace/images/fit.ts";
import { storeImage } from "../../src/workspace/images/store.ts";
import { measure } from "../standins/model/images.js";
import { png, pngChunk } from "../support/images.js";

const photo = (width, height) => jpeg.encode({ width, height, data: randomBytes(width * height * 4) }).data;
/** One pixel, lossless. */
const WEBP = Buffer.from("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==", "base64");

function gif(frames) {
  const bytes = Buffer.alloc(200);
  const writer = new GifWriter(bytes, 2, 1, { palette: [0xff0000, 0x0000ff] });
  for (const frame of frames) writer.addFrame(0, 0, 2, 1, frame);
  return bytes.subarray(0, writer.end());
}

test.each([
  ["png", png(2000, 3)],
  ["png", Buffer.concat([png(3, 3), Buffer.from("after its end")])],
  ["jpeg", photo(9, 9)],
  ["webp", WEBP],
])("a %s within the limits is left as it is", async (type, bytes) => {
  expect(await fitImage(bytes)).toEqual({ mediaType: `image/${type}`, bytes });
});

test("a large image is scaled down, and still shows the same", async () => {
  const line = Buffer.concat([Buffer.alloc(2001), Buffer.alloc(2000, 255)]);
  const { bytes } = await fitImage(png(4000, 10, { rows: Buffer.concat(Array(10).fill(line)) }));
  const { width, height, data } = PNG.sync.read(bytes);
  expect([width, height, data[4 * 990], data[4 * 1010]]).toEqual([2000, 5, 0, 255]);
  expect(measure((await fitImage(photo(1, 4100))).bytes)).toEqual({ type: "image/jpeg", width: 1, height: 2000 });
  const heavy = Buffer.concat([png(3, 3), Buffer.alloc(4e6)]);
  expect((await fitImage(heavy)).bytes.length).toBeLessThan(200);
});

test("an animation becomes its first frame", async () => {
  const { bytes } = await fitImage(
    gif([
      [0, 1],
      [1, 0],
    ]),
  );
  expect([...PNG.sync.read(bytes).data]).toEqual([255, 0, 0, 255, 0, 0, 255, 255]);
});

const huge = png(30_000, 30_000, { rows: Buffer.alloc(1) });
const twoHeaders = Buffer.concat([
  png(1, 1).subarray(0, 33),
  pngChunk("IHDR", huge.subarray(16, 29)),
  huge.subarray(33),
]);

test.each([
  ["text", Buffer.from("<svg/>"), "not a PNG"],
  ["nothing", Buffer.alloc(0), "not a PNG"],
  ["too many pixels", huge, "25 million pixels"],
  ["a second header", twoHeaders, "damaged"],
  ["more data than pixels", png(1, 1, { rows: Buffer.alloc(5e6), interlaced: true }), "damaged"],
  ["half a PNG", png(99, 99).subarray(0, 60), "damaged"],
  ["half a JPEG", photo(32, 32).subarray(0, 700), "damaged"],
  ["half a GIF", gif([[0, 1]]).subarray(0, 14), "damaged"],
  ["half a WebP", WEBP.subarray(0, 26), /damaged|not a PNG/],
])("a file with %s is refused", async (_, bytes, reason) => {
  await expect(fitImage(bytes)).rejects.toThrow(reason);
});

test("a run's images share one limit", async () => {
  await expect(storeImage(null, [{ size: 12 * 2 ** 20 }], "a.png", png(1, 1))).rejects.toThrow("12 MB for all");
});
