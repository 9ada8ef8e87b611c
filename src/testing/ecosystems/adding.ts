/** A plan's version, for ecosystems that write ranges in another way than npm. */
export interface Bounds {
  least: string;
  /** The first version that is too new. Absent for an exact one. */
  below?: string;
}

/** Null for `latest`. */
export function boundsOf(version: string): Bounds | null {
  if (version === "latest") return null;
  const least = version.replace(/^[~^v]/, "");
  if (!/^[~^]/.test(version)) return { least };
  const numbers = (/^\d+(\.\d+){0,2}/.exec(least)?.[0] ?? "").split(".").map(Number);
  const first = numbers.findIndex(Boolean);
  const fixed = Math.min(version.startsWith("~") ? 1 : first < 0 ? 2 : first, numbers.length - 1);
  return { least, below: [...numbers.slice(0, fixed), (numbers[fixed] ?? 0) + 1].join(".") };
}

/** From the top of the tree down. */
export function foldersAbove(folder: string): string[] {
  return folder.split("/").map((_, index, names) => names.slice(0, index).join("/") || ".");
}
