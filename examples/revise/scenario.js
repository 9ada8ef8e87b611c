// The feature example's pull request gets a review and a red check. One /dg fix answers each item in its place.
import * as feature from "../feature/scenario.js";

const { addTest, edit, lock, SOURCE, submit, TESTS, testCase, turn, usual } = feature;

export const { issue } = feature;
export const comments = ["/dg run"];

export const suggestion = {
  path: SOURCE,
  line: 6,
  body: "```suggestion\n  let total = 0; // In milliseconds.\n```",
};
const thread = {
  path: SOURCE,
  line: 4,
  body: "Text that is not a duration should throw a SyntaxError, as JSON.parse does. Keep RangeError for a repeated unit.",
};
const SUMMARY = "Close. Does the order of the parts matter?";
const LOG = `##[group]Run npm run docs:check
npm run docs:check
##[endgroup]
README.md: parseDuration throws, but the README does not say what
##[error]Process completed with exit code 1.
`;

/** What people do on the pull request, once it is open. */
export function review(github, pull) {
  github.review(pull, "maintainer", { body: SUMMARY, state: "CHANGES_REQUESTED", comments: [suggestion, thread] });
  github.ciRun("dg/work/1-1", { name: "docs", conclusion: "failure", log: LOG, lost: true });
  github.comment(pull, "maintainer", "/dg fix");
}

/** The id that the brief gives to the item that holds these words. */
export function idOf(request, words) {
  const feedback = /<feedback>(.*)<\/feedback>/s.exec(request.messages[0].content[0].text)[1];
  const items = feedback.replace(/\n +/g, " ").split(/^- id: /m);
  return items.find((item) => item.includes(words)).split(" ", 1)[0];
}

export const revising = [
  turn(
    edit(TESTS, '"soon"), RangeError', '"soon"), SyntaxError'),
    addTest(testCase("refuses a dangling number", 'assert.throws(() => parseDuration("1h30"), SyntaxError);')),
    lock,
  ),
  turn(
    edit(SOURCE, "new RangeError(`Not a", "new SyntaxError(`Not a"),
    edit("README.md", "`1h30m`.", "`1h30m`. Other text throws a `SyntaxError`, and a repeated unit a `RangeError`."),
  ),
  (request) =>
    submit({
      title: "Throw SyntaxError for text that is not a duration",
      summary: "Malformed text now throws SyntaxError, and the README names both errors.",
      expectations: [{ file: TESTS, quote: "should throw a SyntaxError" }],
      answers: [
        { item: idOf(request, "JSON.parse"), outcome: "done", reply: "It throws a SyntaxError now." },
        { item: idOf(request, "order of the parts"), outcome: "not-done", reply: "No: 30m1h and 1h30m are equal." },
        { item: idOf(request, "docs:check"), outcome: "done", reply: "The README now says what is thrown." },
      ],
      lessons: [
        {
          item: idOf(request, "JSON.parse"),
          quote: "should throw a SyntaxError, as JSON.parse does",
          text: "Throw SyntaxError for text that cannot be parsed",
          paths: ["src"],
        },
      ],
    }),
];

export const script = [...feature.script, ["develop", revising], ...usual("review")];
