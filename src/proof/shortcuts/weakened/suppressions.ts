import type { ProofFinding } from "../../../domain/outputs/proof.ts";
import type { Comment, SourceFile } from "../../../syntax/node.ts";
import { onlyIn } from "../../expectations/side-by-side.ts";
import type { Versions } from "../scan.ts";
import { weakenedCheck } from "./find.ts";

/** As a comment starts, or a second one inside it. The group is what follows: the rules, and then the reason. */
const directive = (...forms: string[]): RegExp =>
  new RegExp(`(?:^/[/*]+|#)\\s*(${forms.join("|")})(?![\\w-])(.*?)(?:\\*/)?$`, "s");

const WHOLE_FILE = directive(
  "@ts-nocheck|biome-ignore-all|deno-lint-ignore-file|lint:file-ignore|(?:istanbul|[cv]8) ignore file",
  "(?:ruff|flake8): ?noqa|pylint: ?skip-file|mypy: ?(?:ignore.errors|disable.error.code|allow.[\\w-]+)",
  "!\\[allow\\([^)]*\\b(?:warnings|clippy::all|unused|dead_code)",
  "pyright: ?(?:basic|\\w+ ?= ?false)|eslint [\\w@/-]+: ?\\W?(?:off|0)",
);
/** These hold to the end of the file, unless another comment ends them. */
const FROM_HERE = directive(
  "(?:es|ox)lint-disable|biome-ignore-start|rubocop: ?disable|pylint: ?disable|(?:[cv]8 ignore|node:coverage) (?:start|disable)",
);
const ENDS = /lint-enable|ignore-end|: ?enable|ignore stop|coverage enable/;
const ONE_LINE = directive(
  "(?:es|ox)lint-disable(?:-next)?-line|biome-ignore|deno-lint-ignore|@ts-(?:ignore|expect-error)",
  "noqa|(?:type|pyright): ?ignore|nosec|nolint|lint:ignore",
  "pragma: no cover|(?:istanbul|[cv]8|node:coverage) ignore",
);
/** These can name no rule. */
const RULELESS = /^@ts|^pragma|[l8e] ignore$/;
const MANY = 3;

interface Suppression extends Pick<Comment, "text" | "line"> {
  file: SourceFile;
  form: string;
  breadth: "file" | "every rule" | "narrow";
  hasReason: boolean;
}

function suppressionsIn(file: SourceFile): Suppression[] {
  const { root, text } = file;
  const comments: Comment[] = [...file.comments, ...root.parts.filter(({ start }) => text.startsWith("#![", start))];
  return comments.flatMap((comment, at): Suppression[] => {
    const [whole, open, line] = [WHOLE_FILE, FROM_HERE, ONE_LINE].map((form) => form.exec(comment.text.trim()));
    const [, form, rest = ""] = whole ?? open ?? line ?? [];
    if (!form) return [];
    const rules = RULELESS.test(form)
      ? ""
      : (/^(?:[:=[]\s*|\s+(?=[@a-z]\S*(?:,|:|\s+--|\s*$))|\s+(?=[A-Z]+\d))([\w@/-]+(?:\s*,\s*[\w@/-]+)*)/.exec(
          rest,
        )?.[0] ?? "");
    const above = comments[at - 1];
    const isExplainedAbove = above?.endLine === comment.line - 1 && !ONE_LINE.test(above.text);
    const hasReason = /\w\s+\w/.test(rest.slice(rules.length)) || isExplainedAbove;
    const isAtMargin = comment.start === 0 || text[comment.start - 1] === "\n";
    const isEndless =
      open && (isAtMargin || !/^(pylint|rubocop)/.test(form)) && !comments.slice(at).some((one) => ENDS.test(one.text));
    const isOnTop = /^(type|nolint)/.test(form) && comment.start < (root.parts[0]?.start ?? 0);
    const isBare = RULELESS.test(form) ? form === "@ts-ignore" && !hasReason : /^\W*(all|lint)?$/.test(rules);
    const breadth = whole || isEndless || isOnTop ? "file" : isBare ? "every rule" : "narrow";
    return [{ text: comment.text, line: comment.line, file, form, breadth, hasReason }];
  });
}

/** New comments that silence a check broadly. A form that the changed files already use is the project's habit. */
export function blanketSuppressions({ before, after }: Versions): ProofFinding[] {
  const old = before.flatMap(suppressionsIn);
  const added = onlyIn(after.flatMap(suppressionsIn), old, ({ text }) => text.trim());
  const fresh = added.filter(
    ({ form, breadth, file }) =>
      !old.some(
        (one) => one.form === form && one.breadth === breadth && (breadth !== "file" || one.file.path === file.path),
      ),
  );
  const finding = ({ file, line, text }: Suppression, what: string): ProofFinding =>
    weakenedCheck(`${what}: ${text.trim().split("\n")[0]?.slice(0, 160)}`, file.path, line);
  const unexplained = fresh.filter(({ breadth, hasReason }) => breadth === "narrow" && !hasReason);
  const many = unexplained.slice(MANY - 1, MANY);
  return [
    ...fresh
      .filter(({ breadth }) => breadth === "file")
      .map((one) => finding(one, "A comment turns a check off for the whole file")),
    ...fresh
      .filter(({ breadth }) => breadth === "every rule")
      .map((one) => finding(one, "A comment silences a check without naming a rule")),
    ...many.map((one) =>
      finding(one, `${unexplained.length} new comments silence a check and give no reason, such as`),
    ),
  ];
}
