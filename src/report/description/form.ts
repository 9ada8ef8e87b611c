import type { PullTemplate } from "../../domain/pull-customs.ts";
import { paragraphs } from "../../text/wording.ts";
import { type ChangeKind, isClaimSeen, isKindSeen, kindNamed, type Seen, wordsOf } from "./boxes.ts";
import { FENCE, outlineOf, type Section } from "./outline.ts";
import { CLOSING, markedReference, type Reference } from "./reference.ts";

/** What a heading asks for. The first that matches counts, and `other` is for people. */
const TOPICS = {
  other:
    /check ?list|screenshot|release|changelog|\b(ai|llm|cla)\b|licen[cs]e|manual|security|deploy|performance|\b(additional|other|further|before|please|future|known|alternatives?|docs|documentation|prs|dependenc\w+|environment|configuration)\b/,
  breaking: /breaking|backwards? compat/,
  kind: /\b(type|kind|nature)s? of\b|\b(pr|change|request) (type|kind)\b|^(type|kind|category)$/,
  testing: /\btest(s|ed|ing)?\b|\bverif|\bvalidat/,
  start: /\breview(ers?)?\b.*\b(focus|notes?|guide|start)\b|\b(notes?|focus)\b.*\breview/,
  issue: /^(?!.*\b(descri|summary)).*\b(issues?|tickets?)\b|^(related|fixes|closes|resolves|references?|links?)\b/,
  why: /^(?!.*\b(what (this|does|changed)(?!.*solve)|what and|summary|description)\b).*\b(why|motivation|context|background|problem|rationale|reason|cause|solve|(current|old) behaviou?r)\b/,
  summary:
    /\b(summary|descri\w+|overview|what|purpose|changes?|changed|solution|details?|approach|implementation|new behaviou?r)\b|^how$/,
};
type Topic = keyof typeof TOPICS;

/** Markdown that is already safe, and empty where code has nothing to say. */
export type Answers = Record<Exclude<Topic, "other" | "issue"> | "changes", string>;

const BOX = /^([ \t>]*(?:[-*+]|\d+[.)]) +)\[[ xX]?\](?!\()(.*(?:\n(?![ \t>]*(?:[-*+]|\d+[.)]) ).*)*)/gm;
/** Boxes under such a heading are somebody else's, or speak of one part of the repository. */
const NOT_OURS =
  /reviewer|maintainer|approver|\b(manual\w*|qa|(front|back) ?end|ui|mobile|ios|android|browsers?|staging|production|after|post)\b/;
const BLANK = String.raw`(?:\d+| ?\([^)\n]*\)| ?<[^>\n]*>| ?\[[^\]\n]*\]| ?\{[^}\n]*\}+|[\w.…?#-]*)`;
const LEAD = String.raw`^([ \t]*(?:[-*+] +(?:\[.?\] +)?)?|\|[^|\n]*\| *|This (?:PR|pull request) )`;
const REFERENCE = new RegExp(
  `${LEAD}(${CLOSING}|related(?: to)?|refs?|issue(?: number)?):? *(?:#${BLANK}|(?<=:) *(?:N/A)?$)`,
  "gim",
);
const PLACEHOLDER =
  /^[ \t]*(?:(?:[-*+]|\d+\.) *(?:\[ \] *)?(?:(?:change|item|step|test) [a-c\d])?|(?:[-*+] +)?(?:\.{3}|…|todo|tbd|\[[^\]]{4,}\]|\{\{.*\}\}))[ \t]*(?:\n|$)/gim;
const PROMPT =
  /^[\s>*_(-]*(please|describe|explain|provide|include|add|list|link|write|summari[sz]e|replace|insert|enter|tell|give|mention|outline|briefly|(an? )?(clear|brief|short|concise)|if (this|yes|so|applicable|any)|e\.g|examples?)\b|\?[\s*_)]*$|\[[^\]]{4,}\](?![([:])|\bhere[.:]|\b(link to|please|make sure|should be)\b/i;
const NOTICE = /licen[cs]e|\b(agree|certify|confirm|cla|dco|by (submitting|contributing|opening))\b|^> \[!|^[|<]/i;
const NAMES: Record<ChangeKind, RegExp> = {
  fix: /bug|(?<!hot)fix/i,
  feature: /feat|enhance/i,
  refactor: /refactor/i,
  docs: /doc/i,
  tests: /test/i,
};

/** Of a folder's templates, the one for this kind of change or else a general one. The others are for other work. */
export function chooseTemplate(templates: PullTemplate[], kind?: ChangeKind): PullTemplate | undefined {
  const named = (pattern: RegExp): PullTemplate | undefined =>
    templates.find(({ path }) => pattern.test(path.slice(path.lastIndexOf("/") + 1)));
  if (templates.length === 1) return templates[0];
  return (
    (kind && named(NAMES[kind])) || named(/^(default|general|generic|standard|code|other|pull.request|pr\b|template)/i)
  );
}

/** A repository's template, with what code knows in place of its prompts. */
export function fillForm(template: string, answers: Answers, seen: Seen, reference?: Reference): string {
  const sections = outlineOf(template);
  const topics = sections.map((section, index) => topicOf(section, sections[index + 1]));
  const left = { ...answers };
  const take = (name: keyof Answers): string => {
    const text = left[name];
    left[name] = "";
    return text;
  };
  let referred = !reference;
  const refer = (keyword?: string): string => {
    const text = reference && !referred ? markedReference(reference, keyword) : "";
    referred = true;
    return text;
  };
  const hasBlank = sections.some(({ blocks }) => blocks.some((block) => !FENCE.test(block) && block.match(REFERENCE)));
  const answerTo = (topic?: Topic): string => {
    if (topic === "issue") return hasBlank ? "" : refer();
    if (!topic || topic === "other") return "";
    if (topic !== "summary") return take(topic);
    if (!left.summary) return take("changes");
    const homeless = (["why", "start"] as const).filter((name) => !topics.includes(name));
    return paragraphs(take("summary"), ...homeless.map(take));
  };

  const filled = sections.map(({ heading, blocks }, index) => {
    const answer = answerTo(topics[index]);
    const isAnswered = Boolean(answer) || (topics[index] === "issue" && Boolean(reference));
    const judge = listsKinds(blocks) ? isKindSeen : isClaimSeen;
    const isOurs = !headingsOver(sections, index).some((over) => NOT_OURS.test(wordsOf(over).join(" ")));
    const kept = blocks.map((block) => {
      if (FENCE.test(block)) return block;
      const text = withReference(block.replace(PLACEHOLDER, ""), refer, isAnswered);
      return withKinds(text, seen).replace(
        BOX,
        (_, lead, label) => `${lead}[${isOurs && judge(label, seen) ? "x" : " "}]${label}`,
      );
    });
    return paragraphs(heading, answer, ...kept.map((block) => block.trimEnd()));
  });
  return paragraphs(...filled);
}

function topicOf({ heading, level, blocks }: Section, next?: Section): Topic | undefined {
  const named = (text: string): Topic | undefined => {
    const words = wordsOf(text.replace(/\(.*\)|:\w+:/g, "")).join(" ");
    return (Object.keys(TOPICS) as Topic[]).find((topic) => TOPICS[topic].test(words));
  };
  const topic = named(heading);
  const isOnlyATitle = blocks.length === 0 && next && next.level > level && named(next.heading) === topic;
  // Where there are boxes to choose from, they are the answer.
  const isChoice = topic !== "testing" && blocks.every((block) => block.match(BOX)) && blocks.length > 0;
  return isOnlyATitle || isChoice || (topic === "kind" && blocks.some((block) => block.match(BOX))) ? undefined : topic;
}

function listsKinds(blocks: string[]): boolean {
  const kinds = blocks.flatMap((block) => [...block.matchAll(BOX)].map(([, , label = ""]) => kindNamed(label)));
  return kinds.includes("fix") || kinds.includes("feature");
}

function headingsOver(sections: Section[], index: number): string[] {
  let below = Number.POSITIVE_INFINITY;
  return sections
    .slice(0, index + 1)
    .reverse()
    .flatMap(({ heading, level }) => {
      if (level >= below) return [];
      below = level;
      return heading;
    });
}

/** Fills the first blank for an issue, and drops the others. In a section that has its answer, prompts go too. */
function withReference(block: string, refer: (keyword: string) => string, isAnswered: boolean): string {
  const isPrompt = isAnswered && PROMPT.test(block) && !NOTICE.test(block);
  const firstBox = block.search(BOX);
  let offset = 0;
  const lines = block.split("\n").flatMap((line) => {
    const isProse = firstBox < 0 || offset < firstBox;
    offset += line.length + 1;
    const [blank] = line.matchAll(REFERENCE);
    if (!blank) return isPrompt && isProse ? [] : withoutSamples(line);
    const [typed, lead = "", keyword = ""] = blank;
    const reference = refer(keyword);
    return reference || lead.startsWith("|") ? `${lead}${reference}${withoutSamples(line.slice(typed.length))}` : [];
  });
  return lines.join("\n");
}

/** GitHub would close the issue that an example names. */
function withoutSamples(line: string): string {
  return line.replace(new RegExp(`\\b(?:${CLOSING}):? +#(?=\\d)`, "gi"), "$&\u200b");
}

/** Some templates ask for the kind of change in a table. */
function withKinds(block: string, { kind }: Seen): string {
  return block.replace(/^(\|([^|\n]+)\| *)yes ?\/ ?no\b/gim, (row, lead, question) =>
    kind && kindNamed(question) ? `${lead}${kindNamed(question) === kind ? "yes" : "no"}` : row,
  );
}
