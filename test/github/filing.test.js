import { expect, test } from "vitest";
import { filePull } from "../../src/github/write/filing.ts";
import { clientOf, withPull } from "./connect.js";

const CUSTOMS = { labels: ["bug", "parser"], milestone: 1, reviewer: "writer" };

async function setUp() {
  const { server } = await withPull({ users: { maintainer: "admin", writer: "write" } });
  server.setMilestone(1, "v2");
  const file = async (customs, { isNew = true, permissions = { "pull-requests": "write" } } = {}) => {
    const before = server.requests.length;
    await filePull(clientOf(server, permissions), server.pulls[0], { labels: [], ...customs }, isNew);
    return server.requests.slice(before).map(({ method, status }) => `${method} ${status}`);
  };
  const filed = () => {
    const [{ milestone, requested_reviewers }] = server.pulls;
    return [server.labels(2), milestone?.title, requested_reviewers.map(({ login }) => login)];
  };
  return { server, file, filed };
}

test("it takes two requests at most, and a repeat undoes nothing that a person changed", async () => {
  const { server, file, filed } = await setUp();
  expect(await file({ reviewer: "Maintainer" })).toEqual([]);
  expect(await file(CUSTOMS)).toEqual(["PATCH 200", "POST 201"]);
  expect(filed()).toEqual([["bug", "parser"], "v2", ["writer"]]);

  server.unlabel(2, "maintainer", "bug");
  server.setMilestone(2, null);
  server.setReviewers(2, []);
  expect(await file({ ...CUSTOMS, labels: ["bug", "late"] }, { isNew: false })).toEqual(["GET 200", "POST 200"]);
  expect(filed()).toEqual([["parser", "late"], undefined, []]);
});

test("a refusal costs only what was refused", async () => {
  const { file, filed } = await setUp();
  expect(await file(CUSTOMS, { permissions: { issues: "write", "pull-requests": "read" } })).toEqual([
    "PATCH 403",
    "POST 403",
    "POST 403",
  ]);
  expect(await file({ ...CUSTOMS, milestone: 9, reviewer: "outsider" })).toEqual(["PATCH 422", "POST 200", "POST 422"]);
  expect(filed()).toEqual([["bug", "parser"], undefined, []]);
});
