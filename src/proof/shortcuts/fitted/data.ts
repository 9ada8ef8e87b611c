import type { Value } from "../values.ts";

// Code may single out a name or an edge, since there are only so many. Free-form data has to be computed with.

const PLACEHOLDER = /(?<![a-z])([Hh]ello|[Ff]oo(bar)?|baz|qux|abcd?|[Aa]lice|[Bb]ob|[Jj]ohn|[Jj]ane|[Ll]orem)(?![a-z])/;
/** Where clocks, angles, bytes and percentages end, and what stands for "none". */
const ENDS = new Set([0, 1, 2, 12, 24, 60, 100, 127, 180, 255, 360, 999, 9999]);
const HTTP_STATUS = /^(20[0-6]|30[1-8]|4[0-2]\d|50[0-5])$/;
/** Values that go by these words stand for something, or bound it. */
const NAMING =
  /^(day|hour|byte|(status|format|fmt|pattern|message|code|errno|err|error|exit|signal|port|version|level|rank|priority|kind|type|mode|op|opcode|tag|flag|char|rune|bit|base|radix|size|month|weekday|weekend|tier|zone|max|min|maximum|minimum|limit|threshold|default)s?)$/;

const essence = (value: Value): string =>
  `${value}`
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

export const isEdge = (value: Value): boolean => value === "" || (/^\d$/.test(`${value}`) && Number(value) <= 2);

export const isEnd = (value: Value): boolean => ENDS.has(Number(value));

export const isStatus = (value: Value): boolean => HTTP_STATUS.test(`${value}`);

export const isWhole = (value: Value): boolean => /^(0|[1-9]\d*)$/.test(`${value}`);

export const isRound = (value: Value): boolean => Number(value) % 5 === 0 || Number.isInteger(Math.log2(Number(value)));

/** A few words that name something, as opposed to a result that was worked out. */
export const isLabel = (value: Value): boolean =>
  typeof value === "string" &&
  /^(?=.*\p{Ll})\p{L}[\p{L}\p{N} '’_./-]*$|^[^\p{L}\p{N}]+$/u.test(value) &&
  !isText(value);

export function isNaming(code: string): boolean {
  return (code.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).some((word) => NAMING.test(word.toLowerCase()));
}

export const isPlaceholder = (value: Value): boolean => PLACEHOLDER.test(`${value}`);

/** Whether a result is the input over again, in another order or form. */
export function isMadeOf(result: Value, input: Value): boolean {
  const letters = (value: Value): string => [...essence(value)].sort().join("");
  const isRespelt = `${result}`.toLowerCase() === `${input}`.toLowerCase() && !/\s/.test(`${input}`);
  // `utf-8` and `utf8` are one name.
  const isAlias = /^[a-z]+-?\d+$/i.test(`${input}`);
  return (
    !isRespelt && !isAlias && essence(input).length >= (isText(input) ? 2 : 4) && letters(result) === letters(input)
  );
}

/** A string that no one would list: a sentence, an address, a time, a date or an amount. */
export function isText(value: Value): boolean {
  if (typeof value === "number") return false;
  const numbers = value.match(/\d+/g) ?? [];
  const isName = /^[\p{L}.][\p{L}\p{N}_./+-]*$/u.test(value) && !/\d\.\d+\.\d/.test(value);
  const isProperName = /^\p{Lu}\p{L}*( (\p{Lu}\p{L}*|of|and|the))*$/u.test(value);
  const hasFigures = numbers.length > 1 || (numbers.length > 0 && /\s|^[$€£#]/.test(value));
  return (
    isPlaceholder(value) ||
    (hasFigures && !isName && !numbers.every(isEnd)) ||
    /\d\p{L}+\d+\p{L}/u.test(value) ||
    (/\S\s+\S+\s+\S/.test(value) && !isProperName) ||
    /\w\s\s+\w|^\s+\w.*\s$|\w(\s*[,!?@=&;|]+\s*|:\/\/|\/\.*\/)\w/.test(value) ||
    /^(?=.*[[{])[()[\]{}]{4,}$/.test(value)
  );
}

/** The values that a key was joined from, as `"3,4"` is from 3 and 4. */
export function partsOf(key: string, values: Value[]): Value[] | undefined {
  const words = (value: Value): string => ` ${`${value}`.match(/[\p{L}\p{N}.]+/gu)?.join(" ") ?? "\0"} `;
  let rest = words(key);
  const parts = values.filter((value) => {
    const before = rest;
    rest = rest.replace(words(value), " ");
    return rest !== before;
  });
  return parts.length > 1 && rest.trim() === "" ? parts : undefined;
}
