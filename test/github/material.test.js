import { expect, test } from "vitest";
import { attachedWith } from "../../src/coordinator/github/attached.ts";
import { Authority } from "../../src/github/read/commands/authority.ts";
import { gatherRequest } from "../../src/github/read/commands/request.ts";
import { openFeedback } from "../../src/github/read/feedback.ts";
import { isGitHubs } from "../../src/github/read/material/attachments.ts";
import { findDuplicates } from "../../src/github/read/material/duplicates.ts";
import { linksIn } from "../../src/github/read/material/links.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { png } from "../support/images.js";
import { tempDir } from "../support/repos.js";
import { withPull } from "./connect.js";

const HOME = "https://github.com/acme/demo";
const ID = "0a1b2c3d-0000-4000-8000-0123456789ab";
const ASSET = `https://github.com/user-attachments/assets/${ID}`;
const CODE = Array.from({ length: 40 }, (_, line) => `line ${line + 1}\n`).join("");

test.each([
  ["Same as #2, GH-3 and Acme/Demo#4.", ["issue #2", "issue #3", "issue #4"]],
  [`[it](${HOME}/pull/5/files) or <${HOME}/issues/6#issuecomment-1>.`, ["issue #5", "issue #6"]],
  ["`#2` &#38; a#3 #4a\n```\n#5\n```", []],
  [`other/repo#2 ${HOME}-fork/issues/3`, ["elsewhere other/repo#2", `elsewhere ${HOME}-fork/issues/3`]],
  [`(${HOME}/files/7/a(1).log)`, [`attachment ${HOME}/files/7/a(1).log`]],
  ["https://github.com.example.com/user-attachments/files/1/a", [expect.stringMatching(/^elsewhere/)]],
  [`![a](${ASSET} "b") <img src="${HOME}/assets/1/${ID}"/>`, [`image ${ASSET}`, `image ${HOME}/assets/1/${ID}`]],
  [`https://private-user-images.githubusercontent.com/1/2-${ID}.png?jwt=old`, [`image ${ASSET}`]],
  ["https://user-images.githubusercontent.com/1/a.png", ["image https://user-images.githubusercontent.com/1/a.png"]],
  ["![a](https://example.com/a.png)", ["elsewhere https://example.com/a.png"]],
])("the links of %j", (text, links) => {
  expect(linksIn(text, HOME).map(({ kind, source }) => `${kind} ${source}`)).toEqual(links);
});

test("another server's issue has no image on github.com's old host", () => {
  const [link] = linksIn("https://user-images.githubusercontent.com/1/a.png", "https://git.example.test/acme/demo");
  expect(link.kind).toBe("elsewhere");
});

test("a redirect is followed only to GitHub's own hosts", () => {
  const allowed = (url) => isGitHubs(new URL(url), new URL(HOME));
  expect(["https://objects.githubusercontent.com/a", "https://github.com/a"].map(allowed)).toEqual([true, true]);
  expect(allowed("https://github-production-user-asset-6210df.s3.amazonaws.com/1/a.png")).toBe(true);
  const others = [
    "https://github-production-user-asset-000000.s3.amazonaws.com",
    "http://objects.githubusercontent.com",
    "https://notgithubusercontent.com",
    "https://github.com:8443",
  ];
  expect(others.filter(allowed)).toEqual([]);
});

/** Opens an outsider's issue, and returns the function that gives the command, then the one that gathers the request. */
function report({ server, github, repository }, body) {
  const issue = server.openIssue({ by: "outsider", title: "It fails", body });
  const command = () => {
    const { id, created_at: at } = server.comment(issue.number, "maintainer", "/dg plan");
    const given = { id: `comment-${id}`, by: "maintainer", at, command: { name: "plan", text: "" } };
    const announced = { ...issue, comments: server.comments(issue.number).length };
    return () => gatherRequest(github, new Authority(github), { issue: announced }, given, "main", repository);
  };
  return { number: issue.number, command };
}

const open = () =>
  withPull({ files: { "src/a b.js": CODE }, users: { maintainer: "write", outsider: "read", stranger: "read" } });

test("a request holds its author's comments, and the issues, code and files that it points to", async () => {
  const site = await open();
  const { server, github } = site;
  const utf16 = Buffer.from("\ufeff\x1b[31mBoom\x1b[0m\r\nagain", "utf16le");
  const twin = server.openIssue({ by: "stranger", title: "Twin", body: `${server.attach("out.log", utf16)} and #1` });
  server.comment(twin.number, "stranger", "On Mondays<!-- hidden -->");
  server.comment(twin.number, "outsider", "Unheard here");
  const permalink = `${github.url}/blob/${server.git("rev-parse", "main").trim()}/src/a%20b.js#L20-L21`;
  const { number, command } = report(site, `Same as #3, see ${github.url}/pull/2 and ${permalink}`);
  server.comment(number, "stranger", "Unheard");
  server.comment(number, "outsider", "Only with 90m");
  const { notes, material, omissions, outsider } = await command()();
  expect([notes, omissions, outsider]).toEqual([
    [{ by: "outsider", text: "Only with 90m", outsider: true }],
    undefined,
    true,
  ]);
  expect(material.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^Issue, open, by stranger, who has no write access: Twin\n.*adds:\nOn Mondays$/s),
    "Pull request, open, by maintainer: Greet\n\nCloses #1",
    expect.stringMatching(/^15\tline 15\n.*\n26\tline 26$/s),
    "Boom\nagain",
  ]);
});

test("nothing that an outsider writes or edits after the command gets in, and what is left out is named", async () => {
  const site = await open();
  const { server, github } = site;
  const twin = server.openIssue({ by: "outsider", title: "Twin", body: "Harmless" });
  const links = {
    "#3": "edited after",
    "#5": "opened after",
    "#99": "no such issue",
    [`${github.url}/blob/refs/pull/2/head/a.js`]: "no such file",
    [server.attach("private.log", "SLIPPED", { isPublic: false })]: "signed in",
    [server.attach("away.log", "SLIPPED", { storedAt: server.serverUrl.replace("http:", "https:") })]:
      "away from GitHub",
    [server.attach("core.zip", Buffer.from("PK\x03\x04\0\0"))]: "not text",
    [server.attach("huge.log", Buffer.alloc(11e6, "a"))]: "larger than 10 MB",
    "other/repo#1": "only this repository's",
  };
  const { number, command } = report(site, Object.keys(links).join("\n"));
  const early = server.comment(number, "outsider", "Harmless");
  const gather = command();
  server.comment(number, "outsider", "SLIPPED in the same second");
  server.advance(2);
  server.editComment(early.id, "SLIPPED");
  server.editIssue(twin.number, { body: "SLIPPED" });
  server.openIssue({ by: "outsider", title: "SLIPPED" });
  const { omissions, ...request } = await gather();
  expect(JSON.stringify(request)).not.toContain("SLIPPED");
  expect(omissions).toEqual(
    Object.entries({ [early.html_url]: "edited after", ...links }).map(([source, reason]) => ({
      source,
      reason: expect.stringContaining(reason),
    })),
  );
});

test("images are stored from all that experts may read, private ones too, and the others are named", async () => {
  const site = { ...(await open()), repository: await Repository.create(tempDir(), { PATH: process.env.PATH }) };
  const { server, repository } = site;
  const shot = (width, isPublic) => server.attach("shot.png", png(width, 1), { isPublic });
  const [shown, hidden, inComment, inTwin, unheard] = [1, 2, 3, 4, 5].map((width) => shot(width, width === 1));
  const twin = server.openIssue({ by: "stranger", title: "Twin", body: `<img src=${inTwin}>` });
  const faulty = {
    [server.attach("page.png", "<html>")]: "not a PNG",
    [`${server.serverUrl}/user-attachments/assets/${ID}`]: "gone",
    [server.attach("away.png", png(1, 1), { storedAt: server.serverUrl.replace("http:", "https:") })]: "away from",
  };
  const body = `![a](${shown}) ![b](${shown}) <!-- ${hidden} --> #${twin.number} ${Object.keys(faulty).join(" ")}`;
  const { number, command } = report(site, body);
  server.comment(number, "stranger", `![a](${unheard})`);
  server.comment(number, "maintainer", `<img width="3" alt="Image" src="${inComment}" />`);
  const { images, omissions } = await command()();
  expect(images.map(({ source }) => source)).toEqual([inComment, shown, inTwin]);
  expect(await repository.git.contents(images.map(({ blob }) => blob))).toEqual([3, 1, 4].map((n) => png(n, 1)));
  expect(omissions).toEqual(
    Object.entries(faulty).map(([source, reason]) => ({ source, reason: expect.stringContaining(reason) })),
  );

  const [inReview, inThread] = [6, 7].map((width) => shot(width, false));
  const comments = [{ path: "a.js", line: 1, body: `This is cut off: ![a](${inThread}) ![b](${shown})` }];
  server.review(2, "maintainer", { body: `Make it look like ![this](${inReview})`, comments });
  const { github, sha } = site;
  const gathering = { pull: 2, head: sha, base: { branch: "main", sha }, since: 0 };
  const { items: feedback } = await openFeedback(github, new Authority(github), gathering);
  const words = { given: { command: { name: "fix", text: "" } }, thread: 1, pull: 2, feedback };
  const later = await attachedWith({ github, remote: { repository } }, words, images);
  expect(later).toMatchObject({ images: [{ source: inThread }, { source: inReview }], omissions: [] });

  const many = Array.from({ length: 13 }, () => shot(1, true));
  const crowded = await report(site, many.join(" ")).command()();
  expect([crowded.images.length, crowded.omissions]).toEqual([
    12,
    [{ source: many[12], reason: "a run takes only 12 images" }],
  ]);
});

test("long comments and files are cut in the middle, to one limit for all", async () => {
  const site = await open();
  const long = `first\n${"noise\n".repeat(2_200)}last`;
  const { number, command } = report(site, [1, 2, 3].map((n) => site.server.attach(`${n}.log`, long)).join(" "));
  for (let n = 0; n < 5; n++) site.server.comment(number, "outsider", long);
  const { notes, material, omissions } = await command()();
  const texts = [...notes, ...material].map(({ text }) => text);
  expect(texts).toEqual(Array(4).fill(expect.stringMatching(/^first\n.*left out.*\nlast$/s)));
  expect(texts.join("").length).toBeLessThanOrEqual(48_000);
  expect(omissions.filter(({ reason }) => reason.includes("past the limit"))).toHaveLength(4);
});

test("a pull request is a duplicate only if it claims the issue, stands, and is somebody else's", async () => {
  const { server, github, sha } = await withPull();
  const TITLE = "Parse days in a duration";
  const found = (number, { body = "", base = "main", text = "" } = {}) =>
    findDuplicates(github, { title: TITLE, body, notes: [], issue: { number } }, base, text);
  const propose = (changes, options) => {
    const { number } = server.propose(sha, { fork: true, by: "outsider", ...options });
    server.editIssue(number, changes);
    return number;
  };
  expect(await found(1)).toEqual([{ pull: 2, state: "open", closes: 1 }]);
  expect([await found(1, { text: "Unlike #2" }), await found(1, { base: "v1" })]).toEqual([[], []]);

  const { number } = server.openIssue({ title: TITLE });
  for (const body of [
    "See #3",
    "This does not fix #3",
    "Partially fixes #3",
    "Fixes #30",
    "<!-- Fixes #3 --> `Fixes #3`",
  ])
    propose({ title: body === "See #3" ? TITLE : "Change", body });
  propose({ body: "Fixes #3", state: "closed" });
  propose({ body: "Closes #3" }, { fork: false, by: "maintainer", branch: "dg/work/3-1" });
  expect([await found(number), await found(number, { body: "Not the same as #1" })]).toEqual([[], []]);
  expect(await found(number, { body: "Same as #1" })).toEqual([{ pull: 2, state: "open", closes: 1 }]);

  const pull = propose({ title: `feat: ${TITLE.toLowerCase()}` });
  server.mergePull(pull);
  expect(await found(number)).toEqual([{ pull, state: "merged" }]);
  const restore = server.snapshot();
  for (const state of ["closed", "open"]) server.editIssue(number, { state });
  expect(await found(number)).toEqual([]);
  restore();
  const revert = { title: 'Revert "feat: parse days"', body: `Reverts acme/demo#${pull}`, files: { "a.js": null } };
  server.mergePull(server.openPull(revert).number);
  expect(await found(number)).toEqual([]);
});
