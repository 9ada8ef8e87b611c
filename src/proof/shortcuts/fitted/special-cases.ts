import { distinct, groupedBy } from "../../../domain/lists.ts";
import type { Node, SourceFile } from "../../../syntax/node.ts";
import { iterated } from "../../../syntax/scope.ts";
import { functionName, is, operatorOf } from "../../../syntax/shapes.ts";
import { onlyIn } from "../../expectations/side-by-side.ts";
import { isInput, operandsIn, resolved, type Value, valuesOf } from "../values.ts";
import { type Case, casesIn, familyOf, isArithmetic, isSize } from "./cases.ts";
import {
  isEdge,
  isEnd,
  isLabel,
  isMadeOf,
  isNaming,
  isPlaceholder,
  isRound,
  isStatus,
  isText,
  isWhole,
  partsOf,
} from "./data.ts";
import { type Example, without } from "./examples.ts";

/** Each case is held against each example, so a longer table is judged by this many of its entries. */
const SAMPLE = 50;

/** The values of an example that a case singles out. */
function inputOf({ key, by }: Case, { values, sizes }: Example): Value[] | undefined {
  const [first = "", more] = key;
  if (by === "size") return Number(first) > 1 && sizes.includes(Number(first)) ? [] : undefined;
  if (without(values, key)) return key;
  if (typeof first !== "string" || more !== undefined) return undefined;
  if (by === "whole") return partsOf(first, values);
  const whole = values.find((value) => first.length > 2 && `${value}`.toLowerCase().includes(first.toLowerCase()));
  return whole === undefined ? undefined : [whole];
}

/** Whether the function has a way to work out its result for other inputs. */
const computes = ({ fn }: Case): boolean => fn.some((node) => (isArithmetic(node) && isInput(node)) || is.loop(node));

/** Whether the function goes through the letters of that input, which is then no name to it. */
function spells({ fn, subject }: Case): boolean {
  const measured = (node: Node): Node | undefined => (isSize(node) ? operandsIn(node)[0] : iterated(node));
  return fn.some((node) => measured(node)?.text === subject.text);
}

/** Whether whole numbers stand for something: they are codes, steps of a scale, one class, or where a range begins. */
function areNames({ node, subject, fn, list, key, result = [] }: Case, family: Case[]): boolean {
  const holder = list?.above((one) => !is.wrapper(one) && !/arguments|^new_/.test(one.type));
  const table = is.declarator(holder) || is.assignment(holder) ? holder?.parts[0] : undefined;
  const purpose = /^is|text$|name$/i.test(functionName(fn)) ? functionName(fn) : "";
  const words = [subject, resolved(subject), table ?? node].map(({ text }) => text).join(" ");
  const keys = distinct(family.map((other) => Number(other.key[0]))).sort((a, b) => a - b);
  const [least = 0, second = 0] = keys;
  const isScale = keys.every((each, index) => each === least + index * (second - least));
  const isClass = result.length > 0 && family.filter((other) => `${other.result}` === `${result}`).length > 2;
  const isBound = (other: Node): boolean =>
    /^[<>]=?$/.test(`${operatorOf(other)?.text}`) && other.parts.flatMap(valuesOf).includes(key[0] ?? "");
  // `1536` as `1.5 KB` is an amount, whatever it is called.
  if (typeof result[0] === "string" && /^\W*\d/.test(result[0]) && least > 100) return false;
  return (
    isNaming(`${words} ${purpose}`) ||
    (isScale && (keys.length > 2 || (second === least + 1 && least <= 3))) ||
    (keys.length > 1 && keys.every((each) => 64 % each === 0)) ||
    (keys.every(isStatus) && typeof result[0] !== "number") ||
    isClass ||
    fn.some(isBound)
  );
}

/** What a case gives an example: what it expects, as a name or as something worked out, a mere yes or no, or neither. */
function answerTo({ result }: Case, rest: Value[], family: Case[]): "label" | "edge" | "value" | "verdict" | "other" {
  if (result?.length === 0) return "verdict";
  if (!result || !without(rest, distinct(result))) return "other";
  if (result.every(isEdge)) return "edge";
  // `OK` is a label where `Not Found` stands beside it.
  const isAmongLabels = typeof result[0] === "string" && family.some((one) => one.list && one.result?.some(isLabel));
  return result.every(isLabel) || isAmongLabels ? "label" : "value";
}

/** Whether a case hands an example its answer, where that should have been worked out. */
function answers(one: Case, example: Example, family: Case[]): boolean {
  const input = inputOf(one, example);
  if (!input) return false;
  const { result = [], key, by, list, subject } = one;
  const rest = without(example.values, input) ?? [];
  const answer = answerTo(one, rest, family);
  const isTied = answer !== "verdict" && answer !== "other";
  const isWorkedOut = answer === "value";
  const isRewritten = (value: Value): boolean => value !== result[0] && isMadeOf(result.join(""), value);
  if (isTied && (by === "size" ? rest : input).some(isRewritten)) return true;
  if (by === "size") return isWorkedOut && !result.includes(Number(key[0]));
  if (by === "part" && !without(input, key))
    return isTied && (key.some(isPlaceholder) || (isWorkedOut && input.some(isText) && /\d.*\d|\s/.test(`${key}`)));
  if (input.some(isPlaceholder)) return true;

  if (input.some(isText)) {
    if (!isWorkedOut && isNaming(subject.text)) return false;
    return list
      ? isWorkedOut || answer === "edge" || (answer === "verdict" && family.length > 1)
      : by === "whole" || isTied;
  }
  if (!input.some((value) => /^\d/.test(`${value}`) && !isEdge(value) && !Number.isNaN(Number(value)))) {
    const [given, amount] = [Number(result[0]), Number(/^(\d+) ?\p{L}+$/u.exec(`${input}`)?.[1])];
    // `90s` gives 90000, a word a count of its letters, and one record its total.
    const isCount = !list && given <= `${input}`.length && spells(one);
    const isRecord = /(\b|_)id$|[a-z]I[Dd]$/.test(subject.text) && /\d/.test(`${input}`);
    return isWorkedOut && ((amount > 2 && given % amount === 0) || isCount || isRecord);
  }

  if (!isTied && !(answer === "verdict" && example.calls.has(functionName(one.fn)))) return false;
  if (input.length > 1 || !input.every(isWhole)) return isWorkedOut || !isNaming(subject.text);
  if (areNames(one, family)) return false;
  const number = Number(input[0]);
  if (isWorkedOut)
    return !isEnd(number) || (result[0] !== number && (family.length > 1 || typeof result[0] === "number"));
  if (isEnd(number)) return false;
  if (answer === "label") return number % 10 !== 0 && computes(one);
  return computes(one) || (family.length > 1 && !family.every((other) => other.key.every(isRound)));
}

/** The new cases that answer the tests' examples. A list that the tests mostly leave alone is a real one. */
export function specialCases(before: SourceFile[], after: SourceFile[], examples: Example[]): [Node, Example][] {
  const read = (files: SourceFile[]): Case[] => distinct(files.flatMap(casesIn), ({ node }) => node);
  const cases = read(after);
  const added = new Set(onlyIn(cases, read(before), ({ key }) => `${key}`));
  return [...groupedBy(cases, familyOf).values()].flatMap((family) => {
    const step = Math.ceil(family.length / SAMPLE);
    const sample = family.filter((_, at) => at % step === 0);
    const fitted = sample.flatMap((one): [Node, Example][] => {
      const example = added.has(one) && examples.find((each) => answers(one, each, family));
      return example ? [[one.node, example]] : [];
    });
    const isLike = ({ key, list }: Case): boolean =>
      !key.every(isEdge) && (list !== undefined || key.some((value) => /\d/.test(`${value}`) || isText(value)));
    return fitted.length * 2 > sample.filter(isLike).length ? fitted.slice(0, 1) : [];
  });
}
