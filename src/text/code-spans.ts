/**
 * Returns a function that tells where the code span opened by `length` backticks at `start` ends, or null when nothing
 * closes it. It must be asked from left to right, which keeps the whole search linear.
 */
export function codeSpanEnds(text: string): (start: number, length: number) => number | null {
  const runsByLength = new Map<number, number[]>();
  for (const run of [...text.matchAll(/`+/g)].reverse()) {
    const starts = runsByLength.get(run[0].length) ?? [];
    starts.push(run.index);
    runsByLength.set(run[0].length, starts);
  }
  return (start, length) => {
    const starts = runsByLength.get(length) ?? [];
    while ((starts.at(-1) ?? Number.POSITIVE_INFINITY) <= start) starts.pop();
    const closer = starts.at(-1);
    return closer === undefined ? null : closer + length;
  };
}

/** Splits a line so that even items are prose and odd items are the contents of code spans. */
export function splitAtCode(line: string): string[] {
  const endOf = codeSpanEnds(line);
  const parts: string[] = [];
  let done = 0;
  for (const { 0: run, index } of line.matchAll(/`+/g)) {
    const end = index < done ? null : endOf(index, run.length);
    if (end === null) continue;
    const content = line.slice(index + run.length, end - run.length);
    const padded = content.startsWith(" ") && content.endsWith(" ") && content.trim() !== "";
    parts.push(line.slice(done, index), padded ? content.slice(1, -1) : content);
    done = end;
  }
  return [...parts, line.slice(done)];
}
