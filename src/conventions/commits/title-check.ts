import type { SubjectStyle } from "../../domain/outputs/history.ts";
import { TYPES } from "../../text/commits.ts";
import { type Documents, dig, type Fields, fieldsOf, itemsOf, stringsOf } from "../documents.ts";
import { CAPITALISED } from "./commitlint.ts";

export const WORKFLOW = /^\.github\/workflows\/(?!dev-genius)[^/]+\.ya?ml$/;
/** The settings of the Semantic PRs app. */
export const SEMANTIC_FILE = /^\.github\/semantic\.ya?ml$/;

const TITLE_ACTION =
  /semantic-(pull-request|pr)|conventional-(commits?|pr)|pr-conventional|commitlint-github-action|commitizen-action@.*check/i;
const NAME = /^[\w./-]+$/;

/** What a check of titles or commits in CI demands. */
export function styleOfTitleCheck(documents: Documents): Partial<SubjectStyle> | undefined {
  for (const path of documents.find(WORKFLOW).filter((path) => TITLE_ACTION.test(documents.text(path)))) {
    const steps = Object.values(fieldsOf(dig(documents.data(path), "jobs"))).flatMap((job) =>
      itemsOf(dig(job, "steps")),
    );
    const step = steps.find((each) => isCheck(`${dig(each, "uses")}`));
    // With no settings of its own, that action applies commitlint's conventional preset.
    if (/commitlint/.test(`${dig(step, "uses")}`))
      return {
        source: path,
        types: TYPES,
        letters: "lower",
        caseRule: { when: "never", cases: CAPITALISED },
        maxLength: 100,
      };
    if (step) return styleOf(path, fieldsOf(dig(step, "with")));
  }
  const [path] = documents.find(SEMANTIC_FILE);
  const settings = fieldsOf(path && documents.data(path));
  return path && settings.enabled !== false ? styleOf(path, settings) : undefined;
}

/** Other actions with such names make releases. */
const isCheck = (uses: string): boolean => TITLE_ACTION.test(uses) && !/changelog|release|version|label/i.test(uses);

function styleOf(source: string, inputs: Fields): Partial<SubjectStyle> {
  const listed = (...keys: string[]): string[] => {
    const value = keys.map((key) => inputs[key]).find(Boolean) ?? [];
    const items = typeof value === "string" ? value.replace(/#.*|\$\{\{.*?\}\}/g, "").split(/[\s,"'[\]]+/) : value;
    return stringsOf(items).filter((item) => NAME.test(item));
  };
  const types = listed("types", "task_types", "allowed-commit-types");
  const scopes = listed("scopes", "scope_types");
  const pattern = typeof inputs.subjectPattern === "string" ? inputs.subjectPattern.trim() : undefined;
  const [lower, upper] = ["add a thing", "Add a thing"].map((sample) => matches(pattern, sample));
  return {
    source,
    types: types.length > 0 ? types : TYPES,
    ...(scopes.length > 0 && { scopes, onlyTheseScopes: true }),
    ...(`${inputs.requireScope}` === "true" && { scope: "required" }),
    ...(lower !== upper && { letters: lower ? "lower" : "upper" }),
    // One that no ordinary title meets asks for something that only a person has, such as a ticket.
    ...((lower || upper) && { pattern }),
  };
}

function matches(pattern: string | undefined, text: string): boolean {
  try {
    return new RegExp(pattern ?? "").test(text);
  } catch {
    return false;
  }
}
