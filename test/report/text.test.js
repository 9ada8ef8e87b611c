import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { describe, expect, test } from "vitest";
import { parseCommand } from "../../src/github/read/commands/parse-command.ts";
import {
  code,
  details,
  fence,
  fit,
  inline,
  logLine,
  mermaidLabel,
  paragraph,
  plain,
  table,
} from "../../src/text/escape.ts";

const PIECES = [
  ..."`|\\*_~[]()<>!#@&:;-+=./ \n\t1aé",
  ...[
    "``",
    "```",
    "~~~",
    "\r\n",
    "\n\n",
    "    ",
    "---",
    "1. ",
    "- [x] ",
    "[^1]",
    "[a]: b",
    "![a](b)",
    "\u200b",
    "\u00a0",
  ],
  ...["@user", "#1", "GH-1", "o/r#1", "https://example.test/o/r/issues/1", "www.example.test", "a@example.test"],
  ...["<!--", "-->", "<img src=x>", "</summary>", "&#64;", "&commat;", "/dg approve", "／ｄｇ", "\x1b[31m", "😀"],
  ...["::error::", "##[", "[skip ci]"],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 12, size: "max" }).map((pieces) => pieces.join(""));
const max = fc.option(fc.integer({ min: 1, max: 30 }), { nil: undefined });
const always = (check) => fc.assert(fc.property(hostile, max, check), { seed: 1, numRuns: 400 });

const parse = (markdown) => fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const shown = (markdown) =>
  nodesOf(parse(markdown))
    .map((node) => node.value ?? "")
    .join("")
    .replaceAll("\u200b", "");
const ACTIVE = /@\w|#\d|gh-\d|\/issues\/\d/i;

/** Checks that nothing in the Markdown acts, and returns its structure. */
function structureOf(markdown) {
  const nodes = nodesOf(parse(markdown)).slice(1);
  for (const node of nodes.filter(({ type }) => type === "text")) expect(node.value).not.toMatch(ACTIVE);
  expect(markdown).not.toContain("<!--");
  expect(parseCommand(markdown)).toBeNull();
  return nodes.map(({ type }) => type).filter((type) => type !== "text" && type !== "inlineCode");
}

describe("whatever the text", () => {
  test("inline and code stay inside a table cell, a list item and a heading", () => {
    const page = (text) => `${table(["a", "b"], [[text, "end"]])}\n\n- ${text}\n\n## ${text}\n\n${text}`;
    const expected = structureOf(page("x"));
    always((text, limit) => {
      for (const safe of [inline(text, limit), code(text)].filter((line) => line.trim())) {
        expect(structureOf(page(safe))).toEqual(expected);
        expect(shown(page(safe))).toBe(`ab${shown(safe)}end${shown(safe).repeat(3)}`);
      }
    });
  });

  test("inline and code show every character", () => {
    const printable = hostile.map((text) =>
      text
        .replace(/[^ -~]/g, "")
        .replace(/ +/g, " ")
        .trim(),
    );
    const property = fc.property(printable, (text) => {
      expect(shown(code(text))).toBe(text);
      expect(shown(inline(text)).replace(/[` ]/g, "")).toBe(text.replace(/[` ]/g, ""));
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  test("paragraph makes only paragraphs, and fence one block", () => {
    always((text, limit) => {
      expect(new Set(structureOf(`${paragraph(text, limit)}\n\nend`))).toEqual(new Set(["paragraph"]));
      expect(structureOf(`${fence(text, text, limit)}\n\nend`)).toEqual(["code", "paragraph"]);
    });
  });

  test("a summary holds only text and code", () => {
    always((text) => {
      const markdown = details(inline(text), "body");
      expect(structureOf(markdown)).toEqual(["html", "paragraph", "html"]);
      const summary = /<summary>(.*)<\/summary>/.exec(markdown)[1].replace(/<code>[^<]*<\/code>/g, " ");
      expect(summary).not.toContain("<");
      expect(summary).not.toMatch(ACTIVE);
    });
  });

  test("plain, logLine and mermaidLabel give one harmless line", () => {
    always((text, limit = 72) => {
      expect(plain(text, limit).length).toBeLessThanOrEqual(limit);
      expect(plain(text, limit)).not.toMatch(/#\d|gh-\d|\/issues\/\d/i);
      expect(plain(text, limit).replace(/`[^`]+`/g, " ")).not.toMatch(/(?<![a-z\d])@\w/i);
      expect(plain(text, limit)).not.toMatch(/\[skip ci\]|<!--|^\/dg\b|[\p{Cc}\p{Cs}\u{10000}-\u{10ffff}]/u);
      expect(logLine(text)).not.toMatch(/^\s*::|##\[|(?!\t)\p{Cc}/u);
      expect(mermaidLabel(text)).not.toMatch(/["<`\n]/);
    });
  });
});

test("ordinary text is left as it is", () => {
  const text = "Call `parse(a, @b)` in snake_case.ts: 2 * 3 < 7 & C# (see C:\\temp), for $5!";
  expect(inline(text)).toBe(text);
  expect(paragraph(`${text}\r\n${text}\n\n\n\nend`)).toBe(`${text}\n${text}\n\nend`);
  expect(fence("  a\n```\n", "js")).toBe("````js\n  a\n```\n````");
  expect(logLine("  std::fs failed")).toBe("  std::fs failed");
  expect(details(`**Tests** ${inline("`List<T>` a|b")}`, "x")).toContain("<b>Tests</b> <code>List&lt;T></code> a|b");
});

test("text is cut between characters", () => {
  expect(inline("ab👩‍💻cd", 6)).toBe("ab…");
  expect(plain("abce\u0301fg", 5)).toBe("abc…");
});

test("plain rewrites what a commit message can trigger", () => {
  expect(plain("Fixes #12 for @user 👩‍💻 [CI skip]\nskip-checks:true", 99)).toBe(
    "Fixes no. 12 for `@user` (CI skip) skip-checks true",
  );
});

test("fit drops whole sections from the end", () => {
  const sections = ["one", "", fence("two"), "three"];
  expect(fit(sections, 23, "cut")).toBe("one\n\n```\ntwo\n```\n\nthree");
  expect(fit(sections, 22, "cut")).toBe("one\n\n```\ntwo\n```\n\ncut");
  expect(fit(sections, 20, "cut")).toBe("one\n\ncut");
  expect(fit(sections, 3, "cut")).toBe("cut");
});
