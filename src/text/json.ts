/** Writes JSON with the indentation and line ends of `like`. */
export function formatJson(value: unknown, like: string): string {
  const text = `${JSON.stringify(value, null, /\n([ \t]+)/.exec(like)?.[1] ?? 2)}\n`;
  return like.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

/** JSON that may have comments and trailing commas, as plain JSON. */
export function plainJson(text: string): string {
  const keepStrings = (part: string): string => (part.startsWith('"') ? part : "");
  return text
    .replace(/^\uFEFF|"(?:\\.|[^"\\])*"|\/\/[^\n]*|\/\*.*?\*\//gs, keepStrings)
    .replace(/"(?:\\.|[^"\\])*"|,(?=\s*[\]}])/g, keepStrings);
}
