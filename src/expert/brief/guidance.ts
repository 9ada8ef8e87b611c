import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../../agent/tool.ts";
import { findGuidance, readGuide, type Tree } from "../../conventions/guidance/find.ts";
import { fitGuidance } from "../../conventions/guidance/fit.ts";
import type { Reader } from "../../conventions/guidance/formats.ts";
import type { Remarks } from "../../domain/events.ts";
import { filesOf } from "../../domain/outputs/plan.ts";
import { changesCode, stepOf } from "../../pipeline/flows/flows.ts";
import { firstOf } from "../../text/wording.ts";
import { readFiles } from "../../workspace/git/blobs.ts";
import type { Extras } from "../mcp/servers.ts";
import type { StepContext } from "../step.ts";
import { lessonSections } from "./lessons.ts";

const TOKENS = 4_000;
const NAMED = 8;
const LINE_CHARS = 160;
const PAGE_CHARS = 20_000;

/** The base's guidance for this expert and its files, a tool for what the brief lacks, and what the report must name. */
export async function guidanceFor(context: StepContext): Promise<Extras & { gaps: Remarks["guidance"] }> {
  const { repository, state, settings } = context;
  // The briefs of a build hold its documents too.
  const tokens = (settings.conventions.guidanceTokens ?? TOKENS) / (state.flow === "idea" ? 2 : 1);
  const lessons = await lessonSections(context);
  if (tokens === 0) return { brief: lessons, tools: [], gaps: undefined };
  const files = await repository.files(state.base.sha);
  const tree: Tree = { files, read: (wanted) => readFiles(repository, files, wanted) };
  const { guides, others, unread } = await findGuidance(tree, await readerOf(context));
  const { text, cut } = fitGuidance(guides, tokens);
  const listed = (lines: string[]): string[] =>
    firstOf(lines, NAMED, (more) => `and ${more} more`).map((line) => line.slice(0, LINE_CHARS));
  const missing = [
    ...listed(
      cut.map(({ path, headings }) => `${path} was cut to fit${headings.length > 0 ? `: ${headings.join("; ")}` : ""}`),
    ),
    ...listed(unread.map(({ path, reason }) => `${path} could not be read: ${reason}`)),
    ...listed(others.map(({ path, about }) => `${path} may apply${about ? ` to: ${about}` : " in its folder"}`)),
  ];
  const readable = [...cut, ...others].map(({ path }) => path);
  return {
    brief: [["repository_guidance", text], ["guidance_not_shown", missing.join("\n")], ...lessons],
    tools: readable.length > 0 ? [guidanceTool(tree, readable)] : [],
    gaps: cut.length + unread.length > 0 ? { cut: cut.map(({ path }) => path), unread } : undefined,
  };
}

async function readerOf({ repository, state, unit, expert }: StepContext): Promise<Reader> {
  if (!changesCode(state.flow) || stepOf(state, unit).again)
    return {
      work: expert === "analyst" ? "review" : "code",
      files: await repository.changedPaths(state.base.sha, state.head),
    };
  const tasks = state.plan?.tasks.filter(({ id }) => unit.tasks.length === 0 || unit.tasks.includes(id)) ?? [];
  const scanned = unit.tasks.length === 0 ? (state.scan?.modules.map(({ file }) => file) ?? []) : [];
  const work = unit.subject === "document" ? "documents" : expert === "analyst" ? "review" : "code";
  return { work, files: [...tasks.flatMap(filesOf), ...scanned] };
}

/** The file tools show the change's version, which is not guidance. */
function guidanceTool(tree: Tree, paths: string[]): Tool {
  return defineTool({
    name: "read_guidance",
    description:
      "Read a file of guidance that the brief does not show, if it bears on your work. With no path, list them.",
    input: z.object({ path: z.string().optional(), offset: z.number().int().min(0).default(0) }),
    async run({ path, offset }) {
      if (!path) return paths.join("\n").slice(0, PAGE_CHARS);
      const text = paths.includes(path) ? await readGuide(tree, path) : undefined;
      if (text === undefined) throw new ToolError(`There is no guidance to read at ${path}.`);
      const end = offset + PAGE_CHARS;
      return `${text.slice(offset, end)}${end < text.length ? `\n[There is more. Call again with offset ${end}.]` : ""}`;
    },
  });
}
