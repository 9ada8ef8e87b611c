const { appendFileSync, writeFileSync } = require("node:fs");
const { stripVTControlCharacters } = require("node:util");

const STATUS = { passed: "passed", failed: "failed" };
const brief = (text) => stripVTControlCharacters(text).slice(0, 4000);
// Old versions pass on a title as it was given, which JSON may not be able to hold.
const nameOf = (title) => (typeof title === "function" ? title.name : String(title));
const pulse = () => appendFileSync(`${process.env.DG_RUN_FOLDER}/pulse`, ".");

function resultOf({ ancestorTitles, title, status, failureMessages }) {
  const result = { names: [...ancestorTitles, title].map(nameOf), status: STATUS[status] ?? "skipped" };
  if (status !== "failed") return result;
  const snapshot = failureMessages.every((text) => /Snapshot\(.*\)$/.test(brief(text).split("\n")[0]));
  return { ...result, message: brief(failureMessages.join("\n")), snapshot };
}

module.exports = class Reporter {
  onTestFileStart = pulse;
  onTestCaseResult = pulse;

  onRunComplete(_, { testResults }) {
    const entries = testResults.map((file) => ({
      file: file.testFilePath,
      errors: file.testExecError ? [brief(file.failureMessage ?? file.testExecError.message)] : [],
      tests: file.testResults.map(resultOf),
    }));
    writeFileSync(process.env.DG_REPORT, JSON.stringify(entries));
  }
};
