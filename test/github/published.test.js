import { describe, expect, test } from "vitest";
import { startGitHub } from "../standins/github/index.js";
import { takeBreaches } from "../standins/github/published/breaches.js";
import { graphqlFaults } from "../standins/github/published/graphql.js";
import { checkedPayload } from "../standins/github/published/payloads.js";
import { restFaults } from "../standins/github/published/rest.js";
import { tempDir } from "../support/repos.js";

const faultsOf = (line, { query = {}, body, answer } = {}) => {
  const [method, path] = line.split(" ");
  return restFaults({ method, path: `/repos/acme/demo${path}`, query, body }, answer);
};

test("a bad request fails the test, even if its sender never looks at the answer", async () => {
  const github = await startGitHub({ dir: tempDir(), files: { "README.md": "" } });
  await fetch(`${github.apiUrl}/repos/acme/demo/issues?sate=all`);
  await expect(github.close()).rejects.toThrow("GET /repos/acme/demo/issues: query.sate is not known");
});

describe("REST", () => {
  const check = { name: "gate", head_sha: "abc" };
  const button = { label: "x".repeat(21), description: "", identifier: "" };

  test.each([
    ["GET /issue/1", {}, "there is no such operation"],
    ["PUT /issues/1/comments", {}, "there is no such operation"],
    ["GET /issues/undefined", {}, "path.issue_number must be integer"],
    ["GET /issues", { query: { state: "opened" } }, "query.state must be equal to one of the allowed values"],
    ["GET /issues", { query: { since: "yesterday" } }, 'query.since must match format "date-time"'],
    ["POST /issues/1/comments", {}, "the body is missing"],
    ["POST /issues/1/comments", { body: {} }, "body must have required property 'body'"],
    ["POST /issues/1/comments", { body: { body: 1 } }, "body.body must be string"],
    ["POST /issues/1/comments", { body: { body: "", title: "" } }, "body.title is not a known field"],
    ["POST /check-runs", { body: { ...check, actions: [button] } }, "must NOT have more than 20 characters"],
    ["POST /check-runs", { body: { ...check, output: { title: "", summary: "", x: 1 } } }, "body.output.x is not"],
    ["PUT /actions/workflows/1/enable", { body: { now: true } }, "it takes no body"],
    ["GET /issues/1", { answer: { status: 201 } }, "GitHub never answers 201"],
    ["GET /issues/1", { answer: { status: 200, body: { id: "1" } } }, "answer.id is never of type string"],
    ["GET /pulls", { answer: { status: 200, body: [{ merged: true }] } }, "answer[].merged is not a known field"],
  ])("refuses %s with %j", (line, parts, fault) => {
    expect(faultsOf(line, parts)).toEqual([expect.stringContaining(fault)]);
  });

  test.each([
    ["GET /commits/dg/work/1-1/status", { query: { per_page: "100" } }],
    ["GET /actions/workflows/12/runs", {}],
    ["POST /statuses/abc", { body: { state: "success", target_url: null } }],
    ["POST /actions/workflows/a.yml/dispatches", { body: { ref: "main", inputs: { any: "name" } } }],
  ])("takes %s with %j", (line, parts) => {
    expect(faultsOf(line, parts)).toEqual([]);
  });
});

test("GraphQL is held to GitHub's schema", () => {
  const query = 'query ($n: Int!) { repository(owner: "a", name: "b") { issue(number: $n) { title } } }';
  const faults = (variables, issue) => graphqlFaults({ query, variables }, { data: { repository: { issue } } });
  expect(faults({ n: 1 }, { title: "Greet" })).toEqual([]);
  expect(faults({ n: "1" }, null)).toEqual([expect.stringContaining("Int cannot represent")]);
  expect(faults({ n: 1 }, { title: null })).toEqual([expect.stringContaining("non-nullable")]);
  expect(faults({ n: 1 }, { title: "Greet", body: "" })).toEqual([expect.stringContaining("exactly the fields")]);
  expect(graphqlFaults({ query: "{ viewer { nick } }" })).toEqual([expect.stringContaining('field "nick"')]);
});

test("a payload is held to the published ones", () => {
  const group = { action: "checks_requested", merge_group: { head_sha: "abc" } };
  checkedPayload("merge_group", group);
  expect(takeBreaches()).toEqual([]);
  checkedPayload("merge_group", { ...group, merge_group: { sha: "abc", head_ref: 1 } });
  checkedPayload("merge_group", { action: "checks_requested" });
  checkedPayload("merge_group", { action: "requested" });
  expect(takeBreaches()).toEqual([
    "The event merge_group.checks_requested: payload.merge_group.sha is not a known field",
    "The event merge_group.checks_requested: payload.merge_group.head_ref is never of type integer",
    "The event merge_group.checks_requested: payload.merge_group is missing",
    "The event merge_group.requested: GitHub sends no such event",
  ]);
});
