import { expect, test } from "vitest";
import { approverSince } from "../../src/github/checks/pull-check.ts";
import { Authority } from "../../src/github/read/commands/authority.ts";
import { postReview, pullToReview } from "../../src/github/write/review.ts";
import { withPull } from "./connect.js";

const reviewAt = (commit, line) => ({ commit, body: "One finding", comments: [{ path: "a.js", line, body: "Leak" }] });

test("a fork's pull request is reviewed from where it left the base", async () => {
  const { server, github, sha } = await withPull({ fork: true });
  const mergeBase = server.git("rev-parse", "main");
  server.commit({ "b.js": "" });
  const pull = { title: "Greet", body: "Closes #1", author: "outsider", baseBranch: "main" };
  expect(await pullToReview(github, 2)).toEqual({ ...pull, mergeBase, head: sha });
  expect(server.git("for-each-ref", "--contains", sha, "--format=%(refname)")).toBe("refs/pull/2/head");
});

test("a review is posted once, even if its answer is lost", async () => {
  const { server, github, sha } = await withPull();
  server.failNext(/^POST .*reviews$/, 502, { applied: true });
  const first = await postReview(github, 2, "review-1", reviewAt(sha, 3));
  expect(await postReview(github, 2, "review-1", reviewAt(sha, 3))).toEqual(first);
  expect(server.reviews(2)).toMatchObject([{ id: first.id, state: "COMMENTED", commit_id: sha }]);
  expect(server.threads(2)).toMatchObject([{ path: "a.js", line: 3 }]);
});

test("comments move into the body if one is outside the diff", async () => {
  const { server, github, sha } = await withPull();
  await postReview(github, 2, "review-1", reviewAt(sha, 4));
  expect(server.reviews(2)).toMatchObject([{ body: expect.stringContaining("One finding\n\n`a.js:4`\n\nLeak") }]);
  expect(server.threads(2)).toEqual([]);
});

test("an approval that was given in a review holds as one in a comment does", async () => {
  const { server, github } = await withPull();
  const approver = () => approverSince(github, { number: 2, base: "main" }, 0);
  const state = { request: { issue: { number: 1 } }, posts: new Map([["pull-request", { made: { id: 2 } }]]) };
  const confirm = (id, by = "maintainer") =>
    new Authority(github).confirmCommand(state, { id, by }, ({ name }) => name === "approve");
  const outsiders = server.review(2, "outsider", { body: "/dg approve" });
  expect([await approver(), await confirm(`review-${outsiders.id}`)]).toEqual([
    null,
    expect.stringContaining("not show"),
  ]);

  const { id } = server.reviewComment(2, "maintainer", { path: "a.js", line: 1, body: "/dg approve" });
  expect([await approver(), await confirm(`inline-${id}`)]).toEqual(["maintainer", null]);
  server.advance(1);
  server.editReview(2, id, { body: "/dg approve " });
  expect(await approver()).toBeNull();
  server.deleteThread(2, id);
  expect(await confirm(`inline-${id}`)).toContain("is gone");
});
