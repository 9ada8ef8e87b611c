const PATCH = 28;
const SHRUNK = { side: 2576, tokens: 4784 };

/** The type and size that an image's own bytes give, or undefined. */
export function measure(bytes) {
  const at = (start, text) => bytes.toString("latin1", start, start + text.length) === text;
  const sized = (type, width, height) => ({ type: `image/${type}`, width, height });
  if (bytes.length < 30) return undefined;
  if (at(0, "\x89PNG\r\n\x1a\n") && bytes.includes("IEND"))
    return sized("png", bytes.readUInt32BE(16), bytes.readUInt32BE(20));
  if (at(0, "GIF8")) return sized("gif", bytes.readUInt16LE(6), bytes.readUInt16LE(8));
  if (at(8, "WEBPVP8X")) return sized("webp", bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1);
  if (at(8, "WEBPVP8 ")) return sized("webp", bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff);
  if (at(8, "WEBPVP8L"))
    return sized("webp", ...[0, 14].map((shift) => ((bytes.readUInt32LE(21) >> shift) & 0x3fff) + 1));
  if (!at(0, "\xff\xd8")) return undefined;
  for (let start = 2; start + 9 <= bytes.length; start += 2 + bytes.readUInt16BE(start + 2)) {
    if ([0xc0, 0xc1, 0xc2].includes(bytes[start + 1]))
      return sized("jpeg", bytes.readUInt16BE(start + 7), bytes.readUInt16BE(start + 5));
  }
  return undefined;
}

export const bytesOf = (image) => Buffer.from(image.source.data, "base64");

/** The image blocks of a block: itself, or those in a tool's result. */
export function imagesIn(block) {
  return [block, ...(Array.isArray(block.content) ? block.content : [])].filter(({ type }) => type === "image");
}

export function imageTokens(image) {
  const { width, height } = measure(bytesOf(image));
  const scale = Math.min(1, SHRUNK.side / Math.max(width, height));
  return Math.min(SHRUNK.tokens, Math.ceil((width * scale) / PATCH) * Math.ceil((height * scale) / PATCH));
}
