import { withoutAnsi } from "./ansi.ts";
import { withoutInvisible } from "./invisible.ts";

/** Windows tools, PowerShell among them, save text in UTF-16 with a byte order mark. */
export function decode(bytes: Uint8Array): string {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  return new TextDecoder(encoding).decode(bytes);
}

/** A file's text as an editor would show it, or null if it is no text. */
export function decodeText(bytes: Uint8Array): string | null {
  const text = decode(bytes);
  const garbled = text.split("\ufffd").length - 1;
  if (text.includes("\0") || text.startsWith("%PDF-") || garbled > text.length / 5) return null;
  return withoutInvisible(withoutAnsi(text.replace(/\r\n?/g, "\n")));
}
