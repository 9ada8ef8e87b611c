import { describe, expect, test } from "vitest";
import { labelsToCopy } from "../../src/conventions/labels.ts";
import { readTemplate, templatePaths } from "../../src/conventions/pull-template.ts";
import { mayBeOfKind } from "../../src/report/description/doubts.ts";
import { chooseTemplate, fillForm } from "../../src/report/description/form.ts";

const ANSWERS = Object.fromEntries(
  ["summary", "changes", "why", "start", "kind", "testing", "breaking"].map((name) => [name, name.toUpperCase()]),
);
const SEEN = {
  kind: "fix",
  compatible: true,
  added: { tests: true, docs: true, changelog: true },
  passed: ["tests", "lint"],
  commands: ["npm test"],
  files: ["a.js", "README.md", "CHANGELOG.md"],
};
const NOTHING = { compatible: true, added: {}, passed: [], commands: [], files: [] };
const fill = (template, seen = SEEN) =>
  fillForm(template, ANSWERS, seen, { issue: 7, closes: true }).replace(" <!-- dev-genius:closes -->", "");

describe("boxes", () => {
  test.each([
    "I added tests that prove the fix works",
    "New and existing unit tests pass locally",
    "`npm run test` passes",
    "Lint and tests pass",
    "The [documentation](https://example.test) is updated",
    "I've updated `CHANGELOG.md`",
    "Added a changeset",
    "README updated (where applicable)",
    "I added new tests or updated existing tests",
    "🐞 Bug fix (a non-breaking change)",
  ])("%s is ticked only if it was seen", (label) => {
    expect(fill(`- [ ] ${label}`)).toBe(`- [x] ${label}`);
    expect(fill(`- [x] ${label}`, NOTHING)).toBe(`- [ ] ${label}`);
  });

  test.each([
    "I have signed the CLA",
    "I have read the contributing guide and added tests",
    "I did a self-review",
    "I have tested this change",
    "Manual tests pass",
    "No AI wrote these tests",
    "AI was used",
    "No tests are needed",
    "Tests to be added",
    "A docs update is needed",
    "Documentation changes are required",
    "I added tests for all new code",
    "I added integration tests",
    "Tests pass on Windows",
    "Tests and the build pass",
    "`make check` passes",
    "I've updated CHANGELOG.md and AUTHORS.md",
    "Tests pass\n  and I agree to the terms",
    "There are no breaking changes",
    "New feature",
    "Bug fix (breaking change)",
    "Bug fix: approved by a maintainer",
    "Fix - for a security advisory",
    "Existing tests were modified",
    "Tests were changed",
    "I added tests and updated existing tests",
    "I added tests for the new feature",
    "Breaking change (a fix that changes behaviour)",
    "Добавлены тесты",
  ])("%s is left for a person", (label) => expect(fill(`* [X] ${label}`)).toBe(`* [ ] ${label}`));

  test("a kind's explanation must be seen too, and so must the box above", () => {
    const labels = ["New feature (non-breaking)", "New feature (breaking change)", "Feature: approved in an RFC"];
    const template = `- [ ] Bug fix\n  - [ ] Tests added\n${labels.map((label) => `- [ ] ${label}\n  - [ ] Tests pass`).join("\n")}`;
    const feature = { ...SEEN, kind: "feature" };
    expect(fill(template, feature).match(/\[x\].*/g)).toEqual(["[x] New feature (non-breaking)", "[x] Tests pass"]);
    expect(fill(template, { ...feature, compatible: false })).toBe(template);
  });

  test.each(["## Accessibility testing", "## Database\n\n### Checklist", "## For new features"])(
    "nothing is ticked under %j",
    (heading) => expect(fill(`${heading}\n- [ ] Tests pass`)).toBe(`${heading}\n\n- [ ] Tests pass`),
  );

  test.each([
    ["golangci/golangci-lint-action@v6", "action", "lint format"],
    ["psf/black@stable", "action", "format"],
    ["pre-commit/action@v3", "action", "lint format types build"],
    ["cypress-io/github-action@v6", "action", "tests"],
    ["docker/login-action@v3", "action", ""],
    ["npm run test:live", "secret", "tests"],
    ["./ci.sh", "expression", "lint format types build tests"],
    ["npm publish", "publishes", ""],
    ["make check", "missing", "lint format types build"],
  ])("the unrun step %s (%s) leaves in doubt: %s", (text, reason, kinds) => {
    const all = ["lint", "format", "types", "build", "tests", "coverage"];
    expect(all.filter((kind) => mayBeOfKind({ text, reason, source: { kind: "ci" } }, kind)).join(" ")).toBe(kinds);
  });

  test("one kind is ticked, and nothing that is a reviewer's", () => {
    const template =
      "## Type\n- [ ] Bug fix\n- [ ] Documentation update\n\n## For reviewers\n### Checks\n- [ ] Tests pass";
    expect(fill(template).match(/\[x\].*/g)).toEqual(["[x] Bug fix"]);
  });
});

test.each([
  [
    "---\nname: Change\n---\n<!-- Thanks!\n## Hidden -->\n## Description\nPlease describe your change.\n\nFixes # (issue)\n\n## Motivation\n<!-- Why? -->\n## Screenshots\nAdd some.",
    "## Description\n\nSUMMARY\n\nSTART\n\nFixes #7\n\n## Motivation\n\nWHY\n\n## Screenshots\n\nAdd some.",
  ],
  [
    "**Related issue:**\nAdd a link to it.\n\n**Type of change**\n\nHow was it tested?\n---\n- [ ] Test A\n\nBreaking changes:\n",
    "**Related issue:**\n\nCloses #7\n\n**Type of change**\n\nKIND\n\nHow was it tested?\n---\n\nTESTING\n\nBreaking changes:\n\nBREAKING",
  ],
  [
    "# Summary\nThis PR [what it does]\n# Changes\n-\n-\n# Notes for reviewers\nPlease confirm that you accept the licence.",
    "# Summary\n\nSUMMARY\n\nWHY\n\n# Changes\n\nCHANGES\n\n# Notes for reviewers\n\nSTART\n\nPlease confirm that you accept the licence.",
  ],
  ["Resolves #123\nRelated to #<number>\n\nWrite it as fixes #45.", "Resolves #7\n\nWrite it as fixes #\u200b45."],
  [
    "| Bug fix? | yes/no\n| New feature? | yes/no\n| Issues | Fix #...",
    "| Bug fix? | yes\n| New feature? | no\n| Issues | Fix #7",
  ],
  [
    "<!-- preview:start -->\n\n```note\n# Summary <!-- kept -->",
    "<!-- preview:start -->\n\n```note\n# Summary <!-- kept -->\n```",
  ],
  [
    "## Summary\n## Database changes\nDescribe them.\n## Accessibility testing\nHow?\n## Testing (mobile)\n## Tests",
    "## Summary\n\nSUMMARY\n\nWHY\n\nSTART\n\n## Database changes\n\nDescribe them.\n\n## Accessibility testing\n\nHow?\n\n## Testing (mobile)\n\n## Tests\n\nTESTING",
  ],
  [
    "# Thanks from Acme\n## Changes\n## Test steps\nList them.\n## Summary\n## Tests\n## Storage\n### Motivation",
    "# Thanks from Acme\n\n## Changes\n\nCHANGES\n\n## Test steps\n\nList them.\n\n## Summary\n\nSUMMARY\n\nWHY\n\nSTART\n\n## Tests\n\nTESTING\n\n## Storage\n\n### Motivation",
  ],
  [
    "## Why\nWhy is it needed? Does it need a migration?\n\nPlease ask on the forum first.\n## Issue\nacme/shop#XXXX\n## Related discussion",
    "## Why\n\nWHY\n\nDoes it need a migration?\n\nPlease ask on the forum first.\n\n## Issue\n\nCloses #7\n\n## Related discussion",
  ],
  [
    "### Before the change?\n*\n### After the change?\n*\n### Before\n### After the change is deployed",
    "### Before the change?\n\nWHY\n\n### After the change?\n\nSUMMARY\n\nSTART\n\n### Before\n\n### After the change is deployed",
  ],
  [
    "## Type of Change\n\nPlease check the relevant option:\n\n- [ ] Bug fix\n- [ ] New feature",
    "## Type of Change\n\nPlease check the relevant option:\n\n- [x] Bug fix\n- [ ] New feature",
  ],
  ["<!-- Only advice, never closed\n## Summary", ""],
])("template %# is filled", (template, filled) => expect(fill(template)).toBe(filled));

test("a template is found in each of GitHub's places, in any case, and a setting names another", () => {
  for (const path of ["PULL_REQUEST_TEMPLATE", "docs/Pull_Request_Template.md", ".github/pull_request_template.txt"])
    expect(templatePaths(["src/pull_request_template.md", "docs/PULL_REQUEST_TEMPLATE/a.md", path])).toEqual([path]);
  const folder = ["bug_fix", "default", "release"].map((name) => `.github/PULL_REQUEST_TEMPLATE/${name}.md`);
  expect(templatePaths(folder)).toEqual(folder);
  expect(templatePaths([...folder, "ours.md"], "./ours.md")).toEqual(["ours.md"]);
  const templates = folder.map((path) => ({ path }));
  expect(["fix", "feature"].map((kind) => chooseTemplate(templates, kind).path)).toEqual(folder.slice(0, 2));
});

test("a template reads the same however it was saved", () => {
  for (const encoding of ["utf8", "utf16le"])
    expect(readTemplate("t", "100644", Buffer.from("\ufeff# É\r\n", encoding)).text).toBe("# É\n");
  expect(readTemplate("t", "100644", Buffer.from("# É", "latin1")).reason).toBe("it is not UTF-8 text");
  expect(readTemplate("t", "120000", Buffer.from("../x")).reason).toBe("it is a link");
});

test("only labels that describe the change are copied", () => {
  const fitting = [
    "bug",
    "🐛 Type: Bug",
    "enhancement",
    "area/parser",
    "A-cli",
    "documentation",
    "new feature",
    "ci",
    "autocomplete",
  ];
  const others =
    "dg:plan,needs-triage,Status: Accepted,S-waiting,good first issue,help wanted,P1,automerge,auto-merge,release,backport 1.x,skip-changelog,wontfix";
  expect(labelsToCopy([...fitting, ...others.split(",")])).toEqual(fitting);
  expect(labelsToCopy(["bug", "P1", "dg:plan"], ["p1", "dg:plan"])).toEqual(["P1"]);
});

test("a blank for the issue is filled at the end of a box too", () => {
  expect(fill("- [ ] Addresses an existing open issue: fixes #000")).toMatch(
    /^- \[ \] Addresses an existing open issue: .*fixes #[1-9]/,
  );
});
