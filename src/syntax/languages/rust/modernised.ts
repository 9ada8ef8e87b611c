const TEXT = String.raw`"(?:\\.|[^"\\])*"`;
const FORMAT = new RegExp(
  String.raw`(?<=\b(?:format|panic|e?print(?:ln)?)!\(|\bwrite(?:ln)?!\(\w+, )(${TEXT})((?:,\s*[a-z_]\w*)+)(?=\))`,
  "g",
);
/** A text is matched so that nothing inside it is. */
const NEEDLESS = new RegExp(String.raw`(${TEXT})|(?<=\(|, )&(?=["a-z])(?!mut\b|self\b)|<'_>`, "g");

function inlined(whole: string, text: string, rest: string): string {
  const names = rest.match(/\w+/g) ?? [];
  const filled = text.replace(/\{(?=(:[^{}]*)?\})/g, () => `{${names.shift() ?? ""}`);
  return names.length === 0 ? filled : whole;
}

/** Code as Clippy would have it. Where both forms compile, they do the same. */
export function modernised(text: string): string {
  return text
    .replace(FORMAT, inlined)
    .replace(/\bassert_eq!\((.*), true\);/g, "assert!($1);")
    .replace(/\bassert_eq!\(([\w.:]+(?:\(.*\))?), false\);/g, "assert!(!$1);")
    .replaceAll(".copied()", ".cloned()")
    .replace(NEEDLESS, "$1");
}
