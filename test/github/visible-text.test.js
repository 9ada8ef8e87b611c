import { expect, test } from "vitest";
import { visibleText } from "../../src/github/read/markdown/visible-text.ts";

test.for([
  ["\ufeffa\r\nb", "a\nb"],
  ["a <!-- x\ny --> b", "a  b"],
  ["<!-- x\n\ny -->\nb", "\nb"],
  ["a\n\n<!-- never closed\n\nx", "a\n\n"],
  ["a <?x?> <![CDATA[x]]> <!X x> b", "a    b"],
  ["[//]: # (x)\n\na", "\n\na"],
  ['[a][B]\n\n[b]: /url "x"\n[b]: /x', "[a][B]\n\n[b]: /url\n"],
  ["[a](/u_(1) \"x\") ![x [x] `x`](/i.png 'x')", "[a](/u_(1)) ![](/i.png)"],
  ['<img alt="x > x" src="/i.png" title=x> <b data-x="x">a</b>', '<img src="/i.png"> <b>a</b>'],
  ['<div title="x" ">\n`<!-- x -->`\n</div>', "<div>\n``\n</div>"],
  ["a[^1]\n\n[^1]: shown here\n[^2]: not this", "a[^1]\n\n[^1]: shown here\n"],
  ["a\u200b\u202e\u{e0041}\u00ad\u200db\ufe0f", "ab"],
  ["a&#8203;&#xE0041;&zwnj;&shy;b &amp; &lt;", "ab &amp; &lt;"],
  ["<https://example.test/`> <!-- x --> `", "<https://example.test/`>  `"],
  ["[a](/`) <!-- x --> `", "[a](/`)  `"],
  ["`a\u200bb`", "`ab`"],
  ["\\`<!-- x -->`", "\\``"],
  ["`\u200b``\n\n<!-- x -->", "```\n\n"],
  ["| a | b | c |\n|-|-|-|\n| ` | <!-- x --> | ` |", "| a | b | c |\n|-|-|-|\n| ` |  | ` |"],
])("%j reads %j", ([markdown, text]) => {
  expect(visibleText(markdown)).toBe(text);
});

test.for([
  '```html\n<!-- a --> <b id="c">&#8203;\n[^1]: a b\n```',
  '    <!-- a -->\n\n``<!-- ` --> ![a](b "c")``',
  "a <!-- never closed, \\<!-- or escaped",
  "# List<Item>\n\n- [x] a < b, **c** <https://example.test>\n> d",
  "👩🏽‍💻 ❤️‍🔥 1️⃣ می\u200cخواهم क्\u200dष",
])("%j stays as it is", (markdown) => {
  expect(visibleText(markdown)).toBe(markdown);
});

test("long texts are read like short ones", () => {
  const lines = "x\n".repeat(2500);
  const kept = `\`\`\`\n${lines}<!-- a -->\n\`\`\`\n${"- a\n\n    b\n".repeat(900)}\n`;
  expect(visibleText(`${kept}a <!-- ${lines}--> b\n\n<!--\n${lines}\n-->\nend`)).toBe(`${kept}a  b\n\n\nend`);
});

test("reading stops at a quote of over 1,000 lines", () => {
  expect(visibleText(`a\n\n> b <!--\n${"> x\n".repeat(1500)}> -->`)).toBe("a\n\n> ");
});
