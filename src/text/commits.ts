export const TYPES = ["feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert"];
const OTHER_TYPES = "feature|new|bug(fix)?|tests|doc|deps|types|ref|release|enh|maint|mnt|tst|bld|sty|cln";
const TYPE_LIKE = new RegExp(`^(${TYPES.join("|")}|${OTHER_TYPES})$`, "i");
const PREFIXED = /^([\w./*,-]+(?:, [\w./-]+)*)(?:\(([^()]+)\))?!?: +(\S.*)$/;
const BRACKETED = /^\[([\w ./-]+)\]() +(\S.*)$/;

/** A subject, as `prefix(scope): text` or `[prefix] text`. */
export interface Parts {
  prefix?: string;
  scope?: string;
  text: string;
}

export function partsOf(subject: string): Parts {
  const [, prefix, scope, text = subject] = PREFIXED.exec(subject) ?? BRACKETED.exec(subject) ?? [];
  return { prefix, scope: scope || undefined, text };
}

export const isType = (prefix = ""): boolean => TYPE_LIKE.test(prefix);

/** Whether a change to the file is one of documentation. */
export const isProse = (path: string): boolean => /\.(mdx?|markdown|rst|adoc)$|^docs?\//i.test(path);

export const signOffBy = (author: string): string => `Signed-off-by: ${author}`;

/** The message as `author` would end it, if it ends with a sign-off. */
export function signedOffAs(message: string, author: string): string {
  return message.replace(/(?<=\n)Signed-off-by: .*(?=\n*$)/, () => signOffBy(author));
}
