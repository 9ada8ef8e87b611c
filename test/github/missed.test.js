import { expect, test } from "vitest";
import { missedComments } from "../../src/github/read/commands/missed.ts";

function commentOf(id, hoursAgo, type, body) {
  const at = new Date(Date.now() - hoursAgo * 3_600_000).toISOString().replace(/\.\d+/, "");
  return { id, body, user: { login: "maintainer", type }, created_at: at, updated_at: at, issue_url: "/issues/1" };
}

test("a command that comes again after days finds its reply, and brings back no other old command", async () => {
  const comments = [
    commentOf(1, 50, "User", "/dg merge"),
    commentOf(2, 49, "Bot", "<!-- dev-genius:reply:1 -->\nNot merged."),
    commentOf(3, 48, "User", "/dg cancel"),
    commentOf(4, 1, "User", "/dg pause"),
  ];
  const api = {
    issues: {},
    paginate: async (_, { since }) => comments.filter(({ updated_at }) => updated_at >= since),
  };
  const issue = { number: 1, updated_at: comments[0].created_at };

  const again = await missedComments({ api }, { issue, via: { comment: comments[0] } });
  expect([[...again.answered], again.missed]).toEqual([["reply:1"], []]);
  const labelled = await missedComments({ api }, { issue, via: { label: "dg:plan" } });
  expect(labelled.missed.map(({ given }) => given.id)).toEqual(["comment-4"]);
});
