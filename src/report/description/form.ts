import type { PullTemplate } from "../../domain/pull-customs.ts";
import { paragraphs } from "../../text/wording.ts";
import {
  type ChangeKind,
  isClaimSeen,
  isForOtherKind,
  isKindSeen,
  kindMeant,
  kindNamed,
  type Seen,
  wordsOf,
} from "./boxes.ts";
import { FENCE, outlineOf, type Section } from "./outline.ts";
import { CLOSING, markedReference, type Reference } from "./reference.ts";
import { asksOnlyFor, isExactly, isGeneral, type Topic, topicNamed } from "./topics.ts";

/** Markdown that is already safe, and empty where code has nothing to say. */
export type Answers = Record<Exclude<Topic, "issue"> | "changes", string>;

const BOX = /^([ \t>]*(?:[-*+]|\d+[.)]) +)\[[ xX]?\](?!\()(.*(?:\n(?![ \t>]*(?:[-*+]|\d+[.)]) ).*)*)/gm;
/** Boxes under such a heading are somebody else's, or for later. */
const NOT_OURS = /reviewer|maintainer|approver|\b(manual\w*|qa|after|post)\b/;
const BLANK = String.raw`(?:\d+| ?\([^)\n]*\)| ?<[^>\n]*>| ?\[[^\]\n]*\]| ?\{[^}\n]*\}+|[\w.…?#-]*)`;
const LEAD = String.raw`^([ \t]*(?:[-*+] +(?:\[.?\] +(?:[\w ]+ issue: +)?)?)?|\|[^|\n]*\| *|This (?:PR|pull request) )`;
const REFERENCE = new RegExp(
  `${LEAD}(${CLOSING}|related(?: to)?|refs?|issue(?: number)?):? *(?:#${BLANK}|(?<=:) *(?:N/A)?$)`,
  "gim",
);
const PLACEHOLDER =
  /^[ \t]*(?:(?:[-*+]|\d+\.) *(?:\[ \] *)?(?:(?:change|item|step|test) [a-c\d])?|(?:[-*+] +)?(?:\.{3}|…|todo|tbd|[\w./-]*#x+|\[[^\]]{4,}\]|\{\{.*\}\}))[ \t]*(?:\n|$)/gim;
const SENTENCE_START = /(?<=[.?!][*_)]*\s+)(?=\S)|(?<=\n)(?=[-*+] )/;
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
  const topics = sections.map((_, index) => topicOf(sections, index));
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
    if (!topic) return "";
    if (topic !== "summary") return take(topic);
    if (!left.summary) return take("changes");
    const homeless = (["why", "start"] as const).filter((name) => !topics.includes(name));
    return paragraphs(take("summary"), ...homeless.map(take));
  };

  // Each answer is given once, so the headings that ask for just that choose first.
  const asking = sections.map(({ heading }, index) => {
    const topic = topics[index];
    return { index, topic, rank: topic && isExactly(topic, heading) ? 0 : 1 };
  });
  const given = new Map(asking.sort((a, b) => a.rank - b.rank).map(({ index, topic }) => [index, answerTo(topic)]));

  const filled = sections.map(({ heading, blocks }, index) => {
    const [topic, answer = ""] = [topics[index], given.get(index)];
    const answered = answer || (topic === "issue" && reference) ? topic : undefined;
    const over = headingsOver(sections, index).map(wordsOf);
    const isOurs =
      isGeneral(heading) &&
      !isNarrowed(sections, index) &&
      !over.some((words) => NOT_OURS.test(words.join(" ")) || isForOtherKind(words, seen));
    const tick = ticker(isOurs ? seen : undefined, listsKinds(blocks));
    const kept = blocks.map((block) => {
      if (FENCE.test(block)) return block;
      const text = withReference(withoutPrompt(block.replace(PLACEHOLDER, ""), answered), refer);
      return withKinds(text, seen).replace(
        BOX,
        (_, lead, label) => `${lead}[${tick(lead, label) ? "x" : " "}]${label}`,
      );
    });
    return paragraphs(heading, answer, ...kept.map((block) => block.trimEnd()));
  });
  return paragraphs(...filled);
}

/** Judges a section's boxes in their order. One that is indented under an empty box stays empty. */
function ticker(seen: Seen | undefined, isChoiceOfKind: boolean): (lead: string, label: string) => boolean {
  let above: { depth: number; isTicked: boolean }[] = [];
  return (lead, label) => {
    const depth = lead.search(/[^\s>]/);
    // One space more does not nest an item.
    above = above.filter((box) => box.depth < depth - 1);
    const judge = isChoiceOfKind && (above.length === 0 || kindNamed(label)) ? isKindSeen : isClaimSeen;
    const isTicked = seen !== undefined && above.every((box) => box.isTicked) && judge(label, seen);
    above.push({ depth, isTicked });
    return isTicked;
  };
}

function topicOf(sections: Section[], index: number): Topic | undefined {
  const [section, next] = sections.slice(index);
  if (!section || isNarrowed(sections, index)) return undefined;
  const { heading, level, blocks } = section;
  const topic = topicNamed(heading);
  const inner = blocks.length === 0 && next && next.level > level ? next : undefined;
  const isOnlyATitle = inner && (topicNamed(inner.heading) === topic || (topic === "kind" && listsKinds(inner.blocks)));
  // Where there are boxes to choose from, they are the answer.
  const isChoice = topic !== "testing" && blocks.every((block) => block.match(BOX)) && blocks.length > 0;
  return isOnlyATitle || isChoice || (topic === "kind" && blocks.some((block) => block.match(BOX))) ? undefined : topic;
}

/** Whether a heading further up makes a section a person's. The template's title does not. */
function isNarrowed(sections: Section[], index: number): boolean {
  const titles = sections.filter(({ level }) => level === 1);
  const title = titles.length === 1 && titles[0] === sections[1] ? titles[0]?.heading : undefined;
  return headingsOver(sections, index)
    .slice(1)
    .some((heading) => heading !== title && !isGeneral(heading));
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

/** Drops the opening sentences that ask only for what was answered. Any other question or notice stays. */
function withoutPrompt(block: string, answered?: Topic): string {
  if (!answered || /^\s*(> \[!|[|<])/.test(block)) return block;
  const end = Math.min(block.length, ...[BOX, REFERENCE].map((mark) => block.search(mark)).filter((at) => at >= 0));
  const sentences = block.slice(0, end).split(SENTENCE_START);
  const first = sentences.findIndex((one) => wordsOf(one).length === 0 || !asksOnlyFor(answered, one));
  // What goes on from a quotation or an emphasis would lose its opening mark.
  if (first > 0 && /^\s*([>_]|\*\S)/.test(block)) return block;
  return `${first < 0 ? "" : sentences.slice(first).join("")}${block.slice(end)}`;
}

/** Fills the first blank for an issue, and drops the others. */
function withReference(block: string, refer: (keyword: string) => string): string {
  const lines = block.split("\n").flatMap((line) => {
    const [blank] = line.matchAll(REFERENCE);
    if (!blank) return withoutSamples(line);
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
    kind && kindMeant(question) ? `${lead}${kindMeant(question) === kind ? "yes" : "no"}` : row,
  );
}
