import { wordsOf } from "./boxes.ts";

// What a heading or a prompt asks for. One word that is not known here, as in "Database changes", makes it a person's.

const ANYWHERE = `a an the this that these it its is are was were be been being has have had do does did doing will would
  should can could i we you your my our us d s ve re of to for in on with by about as and or if any anything there here
  what which how where pr pull request requests change changes changed made make proposed please also describe description
  explain explanation provide include add list give tell write brief briefly short clear concise detail details detailed
  relevant applicable appropriate optional required mandatory section below information info note notes`;
const WHY = `why motivation context background problem problems rationale reason reasons reasoning root cause solve solves
  solved solving try trying need needed necessary desirable current old behavior behaviour statement related before`;
const ISSUE = `issue issues ticket tickets related linked link links associated reference references number fix fixes fixed
  close closes resolve resolves address addresses github open`;

interface Asking {
  /** Some of its words ask for the topic. The first topic that matches counts. */
  loose: RegExp;
  /** It is the topic's usual name. */
  exact: RegExp;
  words: string;
}

const TOPICS = {
  breaking: {
    loose: /breaking|backwards? compat/,
    exact: /^breaking changes?$/,
    words: "breaking backward backwards compatible compatibility introduce introduces contain contains",
  },
  kind: {
    loose: /\b(type|kind|nature)s? of\b|\b(pr|change|request) (type|kind)\b|^(type|kind|category)$/,
    exact: /^type of changes?$/,
    words: "type types kind kinds nature category introduce introduces code",
  },
  testing: {
    loose: /\btest(s|ed|ing)?\b|\bverif|\bvalidat/,
    exact: /^(tests?|testing|test plan|how (has|was) (this|it)( been)? tested)$/,
    words: `test tests tested testing verify verified verification validate validated validation plan steps instructions
      strategy results evidence performed done ran run checks added unit automated code works documented`,
  },
  start: {
    loose: /\breview(ers?)?\b.*\b(focus|notes?|guide|start)\b|\b(notes?|focus)\b.*\breview/,
    exact: /^notes? (for|to) reviewers?$/,
    words: "review reviewer reviewers focus guide start special like",
  },
  issue: {
    loose:
      /^(?!.*\b(descri|summary)).*\b(issues?|tickets?)\b|^(related( to| links?)?|fixes|closes|resolves|references?|links?)$/,
    exact: /^(related|linked) issues?$/,
    words: `${ISSUE} discussion discussions`,
  },
  why: {
    loose:
      /^(?!.*\b(what (this|does|changed)(?!.*solve)|what and|summary|description)\b).*\b(why|motivation|context|background|problem|rationale|reason|cause|solve|(current|old) behaviou?r|before (the|this) (change|pr)$)\b/,
    exact: /^(why|motivation( and context)?)$/,
    words: WHY,
  },
  summary: {
    loose:
      /\b(summary|descri\w+|overview|what|purpose|changes?|changed|solution|details?|approach|implementation|new behaviou?r)\b|^how$/,
    exact: /^((pr|pull request) )?(summary|description|overview|purpose)$/,
    words: `summary summarize summarise overview purpose solution approach implementation implement new key main code thing
      tl dr after ${WHY} ${ISSUE}`,
  },
} satisfies Record<string, Asking>;
export type Topic = keyof typeof TOPICS;

/** Headings over boxes that speak of the whole change. */
const OVER_BOXES = `checklist check checks checkboxes boxes requirements tasks todo author authors contributor submitter following
  before submitting submission submissions merge merging opening pre final general all apply select choose option options one follow subtasks
  ensure sure confirm quality docs documentation changelog changeset release impact template bug feature features adding
  fixing ${Object.values(TOPICS).map(({ words }) => words)}`;

const plain = (text: string): string => text.replace(/:\w+:|^[#*_\s]*\d+[.)]/g, "");
const nameOf = (heading: string): string => wordsOf(plain(heading).replace(/\(.*\)/g, "")).join(" ");

function hasOnly(text: string, words: string): boolean {
  const known = new Set(wordsOf(`${ANYWHERE} ${words}`));
  return wordsOf(plain(text)).every((word) => known.has(word));
}

export function topicNamed(heading: string): Topic | undefined {
  const topic = (Object.keys(TOPICS) as Topic[]).find((one) => TOPICS[one].loose.test(nameOf(heading)));
  return topic && asksOnlyFor(topic, heading) ? topic : undefined;
}

export const isExactly = (topic: Topic, heading: string): boolean => TOPICS[topic].exact.test(nameOf(heading));
export const asksOnlyFor = (topic: Topic, text: string): boolean => hasOnly(text, TOPICS[topic].words);
/** It does not narrow what stands under it to a part of the repository, or to a kind of work. */
export const isGeneral = (heading: string): boolean => hasOnly(heading, OVER_BOXES);
