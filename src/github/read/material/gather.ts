import type { Request } from "../../../domain/events.ts";
import { type Material, NotRead, type Omission } from "../../../domain/material.ts";
import type { Given } from "../../../pipeline/commands/definition.ts";
import { noteText } from "../../../report/sections/request.ts";
import { decodeText } from "../../../text/decode.ts";
import { cutMiddle } from "../../../text/shorten.ts";
import { paragraphs } from "../../../text/wording.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import { found, type GitHub } from "../../client.ts";
import type { Authority } from "../commands/authority.ts";
import { visibleText } from "../markdown/visible-text.ts";
import { download, reasonOf } from "./attachments.ts";
import { gatherImages } from "./images.ts";
import { type Link, linksIn } from "./links.ts";
import { commentsBefore, editedSince } from "./thread.ts";

const MOST = { links: 10, named: 30, characters: 48_000, each: 12_000 };
/** Lines on each side of those that a permalink marks. */
const AROUND = 5;

export interface Occasion {
  github: GitHub;
  /** Takes the images. */
  repository: Repository;
  authority: Authority;
  command: Given;
  baseBranch: string;
}

type Reading = { material?: Material; thread?: number; omissions: Omission[] };
type Followed = Exclude<Link, { kind: "image" }>;
type Gathered = Pick<Request, "notes" | "material" | "omissions">;

/** Adds what the request points to, and what the issues among that point to in turn, less further issues. */
export async function withMaterial(occasion: Occasion, request: Request): Promise<Request> {
  const seen = new Set([`#${request.issue?.number}`]);
  let room = MOST.links;
  const follow = (texts: string[], wanted: (link: Link) => boolean): Promise<Reading[]> => {
    const links = texts.flatMap((text) => linksIn(text, occasion.github.url)).filter((link) => link.kind !== "image");
    const fresh = links.filter((link) => wanted(link) && !seen.has(link.source) && seen.add(link.source));
    return Promise.all(fresh.map((link) => read(occasion, link, link.kind === "elsewhere" || room-- > 0)));
  };
  // What writers point to comes first, the latest first, so that an outsider's links cannot crowd it out.
  const said = (outsider?: true): string[] =>
    request.notes.filter((note) => note.outsider === outsider).map(({ text }) => text);
  const own = [...said().reverse(), request.title, request.body, ...said(true)];
  const first = await follow(own, () => true);
  const issues = first.flatMap(({ material, thread }) => (material && thread ? { text: material.text, thread } : []));
  const second = await follow(
    issues.map(({ text }) => text),
    ({ kind }) => kind === "code" || kind === "attachment",
  );
  const texts = [...own.map((text) => ({ text, thread: Number(request.issue?.number) })), ...issues];
  const { images, omissions } = await gatherImages(occasion.github, occasion.repository, texts);
  const gathered = withinLimits(request, [{ omissions }, ...first, ...second]);
  return { ...request, ...gathered, images: images.length > 0 ? images : undefined };
}

/** The author's comments, the latest first, and then the material share one allowance. */
export function withinLimits(request: Request, readings: Reading[]): Gathered {
  const omissions = [...(request.omissions ?? [])];
  let left = MOST.characters;
  const fitted = <Item extends { text: string }>(item: Item, source: string, spare = 0): Item[] => {
    const room = Math.min(MOST.each, left - spare);
    const fits = item.text.length <= room;
    if (!fits && room < MOST.each / 10) {
      omissions.push({ source, reason: `it is past the limit of ${MOST.characters} characters for all` });
      return [];
    }
    if (!fits) omissions.push({ source, reason: "it is long, so its middle is left out" });
    left -= Math.min(room, item.text.length);
    return [{ ...item, text: cutMiddle(item.text, room) }];
  };
  const notes = request.notes
    .toReversed()
    .flatMap((note) => (note.outsider ? fitted(note, `A comment by ${note.by}`, MOST.characters / 2) : note))
    .reverse();
  const material = readings.flatMap(({ material }) => (material ? fitted(material, material.source) : []));
  omissions.push(...readings.flatMap((reading) => reading.omissions));
  return {
    notes,
    material: material.length > 0 ? material : undefined,
    omissions: omissions.length > 0 ? omissions.slice(0, MOST.named) : undefined,
  };
}

/** A run is never refused over what it could have done without. */
async function read(occasion: Occasion, link: Followed, hasRoom: boolean): Promise<Reading> {
  const source = link.source.slice(0, 300);
  try {
    if (link.kind === "elsewhere") throw new NotRead("only this repository's issues, code and attachments are read");
    if (!hasRoom) throw new NotRead(`only the first ${MOST.links} links are followed`);
    if (link.kind === "issue") return await readIssue(occasion, link);
    const text = link.kind === "code" ? await readCode(occasion, link) : textOf(await download(link.url));
    return { material: { kind: link.kind, source, text }, omissions: [] };
  } catch (error) {
    return { omissions: [{ source, reason: reasonOf(error as Error) }] };
  }
}

async function readIssue(
  { github, authority, command }: Occasion,
  { number, source }: Extract<Link, { kind: "issue" }>,
): Promise<Reading> {
  const { api, repo } = github;
  const issue = await found(api.issues.get({ ...repo, issue_number: number }), 410);
  // One that was transferred is redirected to.
  if (!issue?.repository_url.toLowerCase().endsWith(`/${repo.owner}/${repo.repo}`.toLowerCase()))
    throw new NotRead("this repository has no such issue or pull request");
  const author = issue.user?.login;
  const outsider = issue.user?.type !== "User" || !(await authority.canWrite(issue.user.login));
  const moment = Date.parse(command.at);
  if (outsider && Date.parse(issue.created_at) > moment) throw new NotRead("it was opened after the command");
  if (outsider && Date.parse(issue.updated_at) >= moment && (await editedSince(github, number, command.at)))
    throw new NotRead("it was edited after the command");
  const { notes = [], omissions = [] } =
    issue.comments > 0 ? await commentsBefore(github, authority, { number, author }, command) : {};
  const what = `${issue.pull_request ? "Pull request" : "Issue"}, ${issue.pull_request?.merged_at ? "merged" : issue.state}`;
  const text = paragraphs(
    `${what}, by ${author}${outsider ? ", who has no write access" : ""}: ${visibleText(issue.title)}`,
    visibleText(issue.body ?? ""),
    ...notes.map(noteText),
  );
  return { material: { kind: "issue", source, text }, thread: number, omissions };
}

async function readCode({ github, baseBranch }: Occasion, link: Extract<Link, { kind: "code" }>): Promise<string> {
  const place = decodeURIComponent(link.place).replace(/^refs\/(heads|tags)\//, "");
  // Never a pull request's ref or a fork's branch, which an outsider can move.
  const ref = place.startsWith(`${baseBranch}/`) ? baseBranch : /^[\w.+@-]+(?=\/)/.exec(place)?.[0];
  const path = place.slice(`${ref}/`.length);
  const isPlain = ref && !path.split("/").includes("..");
  const file = isPlain && (await found(github.api.repos.getContent({ ...github.repo, ref, path })));
  if (!file || !("content" in file)) throw new NotRead("this repository has no such file at that commit");
  if (file.encoding !== "base64") throw new NotRead("it is larger than 1 MB");
  const lines = textOf(Buffer.from(file.content, "base64")).replace(/\n$/, "").split("\n");
  const [first, last] = link.lines ?? [1, lines.length];
  if (first > lines.length) throw new NotRead(`the file has no line ${first}`);
  const start = Math.max(0, first - 1 - AROUND);
  return lines
    .slice(start, last + AROUND)
    .map((line, index) => `${start + index + 1}\t${line}`)
    .join("\n");
}

function textOf(bytes: Buffer): string {
  const text = decodeText(bytes);
  if (text === null) throw new NotRead("it is not text");
  return text;
}
