import { expect, test } from "vitest";
import { isOutstanding, placeSuggestions, suggestionOn } from "../../src/pipeline/suggestions.ts";
import { suggestionBlock } from "../../src/text/suggestion-block.ts";

/** A file with a line for each letter. */
const file = (letters) => [...letters].map((letter) => `${letter}\n`).join("");
const on = (text, first, last, newLines) => suggestionOn(text, { path: "a", commit: "c", first, last, newLines });

function place(then, now, ...edits) {
  const suggestions = edits.map(([first, last, letters]) => on(file(then), first, last, [...letters]));
  const { text, unplaced } = placeSuggestions(file(now), suggestions);
  return [text.replaceAll("\n", ""), ...[...unplaced].map((entry) => entry.join(" "))];
}

test.each([
  ["an unchanged file", "abc", "abc", [[2, 2, "XY"]], ["aXYc"]],
  ["a deletion", "abc", "abc", [[2, 3, ""]], ["a"]],
  ["lines that moved with their neighbours", "abcdefghi", "12abcdefghi", [[5, 5, "X"]], ["12abcdXfghi"]],
  ["one of many equal lines", "a".repeat(99), "a".repeat(99), [[50, 50, "X"]], [`${"a".repeat(49)}X${"a".repeat(49)}`]],
  ["the same after a change", "a".repeat(99), "a".repeat(98), [[50, 50, "X"]], ["a".repeat(98), "0 ambiguous"]],
  [
    "a changed line whose twin remains",
    "1abcxdef2abcxdef",
    "1abcYdef2abcxdef",
    [[5, 5, "X"]],
    ["1abcYdef2abcxdef", "0 changed"],
  ],
  ["a twin that took its line number", "1234x5678x", "x1234x5678", [[10, 10, "X"]], ["x1234x5678", "0 changed"]],
  ["a block that was copied", "abcxdef", "abcxdefabcxdef", [[4, 4, "X"]], ["abcxdefabcxdef", "0 ambiguous"]],
  ["a copy, with the original mended", "abcxdef", "abcXdefabcxdef", [[4, 4, "X"]], ["abcXdefabcxdef", "0 ambiguous"]],
  ["an addition that was made already", "abc", "abcd", [[3, 3, "cd"]], ["abcd", "0 already-there"]],
  [
    "neighbours, whatever their order",
    "abcd",
    "abcd",
    [
      [3, 3, ""],
      [1, 2, "XYZ"],
      [4, 4, "W"],
    ],
    ["XYZW"],
  ],
  [
    "two that overlap",
    "abcd",
    "abcd",
    [
      [1, 2, "X"],
      [2, 3, "Y"],
      [4, 4, "Z"],
    ],
    ["abcZ", "0 overlaps", "1 overlaps"],
  ],
  [
    "the same one twice",
    "abc",
    "abc",
    [
      [2, 2, "bb"],
      [2, 2, "bb"],
    ],
    ["abbc"],
  ],
])("placing suggestions: %s", (_, then, now, edits, expected) => {
  expect(place(then, now, ...edits)).toEqual(expected);
});

test.each([
  ["a\r\nb\r\n", 2, ["X", "Y"], "a\r\nX\r\nY\r\n"],
  ["a\r\nb", 2, ["X", "Y"], "a\r\nX\r\nY"],
  ["a\nb", 2, [], "a"],
  ["a\nb\r\nc\n", 2, ["X"], "a\nX\r\nc\n"],
  ["\ufeffa\nb\n", 1, ["$&"], "\ufeff$&\nb\n"],
])("%j keeps its BOM and its line ends", (text, line, newLines, expected) => {
  expect(placeSuggestions(text, [on(text, line, line, newLines)]).text).toBe(expected);
});

test("a file that is gone, or lines that it never had, take no suggestion", () => {
  expect(placeSuggestions(null, [on("a\n", 1, 1, ["X"])]).unplaced.get(0)).toBe("no-file");
  expect(on("a\n", 1, 2, ["X"])).toBeNull();
});

test("a suggestion block holds its lines exactly, or is not made", () => {
  expect(suggestionBlock([])).toBe("```suggestion\n```");
  expect(suggestionBlock(["\t<!-- @a --> ", "```\r", ""])).toBe("````suggestion\n\t<!-- @a --> \n```\n\n````");
  for (const line of ["a\u202eb", "\u001b[31m", "a\rb", "<!-- dev-genius:status -->", "a".repeat(30_000)])
    expect(suggestionBlock([line])).toBeNull();
});

test("a suggestion is outstanding once a formatter has put its lines back, but not when it has only reworded them", () => {
  const suggestion = on(file("abcdefghi"), 2, 2, ["X"]);
  const formatted = ["abcdefghi", "abcdefghY", "aXcdefghi", "axcdefghi"];
  expect(formatted.map((letters) => isOutstanding(file(letters), suggestion))).toEqual([true, true, false, false]);
});
