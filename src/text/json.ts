/** Writes JSON with the indentation and line ends of `like`. */
export function formatJson(value: unknown, like: string): string {
  const text = `${JSON.stringify(value, null, /\n([ \t]+)/.exec(like)?.[1] ?? 2)}\n`;
  return like.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}
