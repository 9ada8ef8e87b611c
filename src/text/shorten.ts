/** Cuts at the end of a line where there is one. */
export function cutAtLine(text: string, max: number): string {
  if (text.length <= max) return text;
  const lineEnd = text.lastIndexOf("\n", max);
  const end = lineEnd > max / 2 ? lineEnd : max;
  return `${text.slice(0, end)}\n[${text.length - end} more characters left out]`;
}

/** Keeps both ends, since a log says at its start what ran, and at its end what failed. */
export function cutMiddle(text: string, max: number): string {
  if (text.length <= max) return text;
  const mark = (size: number): string => `\n[${size} characters left out]\n`;
  const kept = max - mark(text.length).length;
  const head = Math.floor(kept / 3);
  return text.slice(0, head) + mark(text.length - kept) + text.slice(head - kept);
}

/** A test's failure, less the runner's own stack frames and the job's temporary folders. */
export function gist(message: string, max: number): string {
  const lines = message
    .slice(0, max * 20)
    .split("\n")
    .filter((line) => !/^\s*at .*(node_modules|node:|<anonymous>\)$)/.test(line));
  return cutAtLine(
    lines.join("\n").replace(/(?<![\w/.-])(file:\/\/)?\/\S{0,300}?\/(clean-[\w-]+\/tree|working-copy-\w+)\//g, ""),
    max,
  );
}
