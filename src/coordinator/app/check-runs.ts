import type { RestEndpointMethodTypes as Endpoints } from "@octokit/rest";
import { FOLDERS, PLUGIN_PAGES } from "../../domain/folders.ts";
import { GATES, type Gate, statusContext } from "../../domain/gate.ts";
import type { GitHub } from "../../github/client.ts";
import { bindingOf, fitReport } from "../../github/write/buttons.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import { gateRows } from "../../pipeline/gates.ts";
import { hashOf } from "../../pipeline/hash.ts";
import type { State } from "../../pipeline/state.ts";
import { annotationsOf } from "../../report/github/annotations.ts";
import { buttonFor } from "../../report/github/buttons.ts";
import type { GateResult, Showing } from "../../report/github/gate-results.ts";
import { Links } from "../../report/github/links.ts";
import { inline } from "../../text/escape.ts";
import type { GitHubHost } from "../github/host.ts";
import { inTurn } from "../github/turn.ts";
import { pagesOf } from "../run/pages.ts";

type Shown = Endpoints["checks"]["get"]["response"]["data"];
type Content = Pick<
  Endpoints["checks"]["create"]["parameters"],
  "status" | "conclusion" | "external_id" | "output" | "actions"
>;

// Not `neutral` or `skipped` for an error, since those pass.
const CONCLUSIONS = { success: "success", failure: "failure", error: "action_required" } as const;
/** What one request takes. Further requests would add to them, and a repeated one would add them twice. */
const MOST_ANNOTATIONS = 50;

/** Shows the gates as check runs of this App, writing only the difference. */
export async function showCheckRuns(host: GitHubHost, appId: number, showing: Showing | null): Promise<void> {
  if (!showing || (await changesFor(host, appId, showing)).length === 0) return;
  const { api, repo } = host.github;
  // GitHub would take a second check run of the same name from another instance.
  await inTurn(host, `the checks of ${showing.sha}`, async () => {
    for (const { gate, url, content, old } of await changesFor(host, appId, showing)) {
      const fields = { ...repo, ...content, details_url: url ?? host.github.url, request: { retries: 0 } };
      // A finished check run cannot lose its annotations or be reopened, so a new one takes its place.
      await (old && old.status !== "completed"
        ? api.checks.update({ ...fields, check_run_id: old.id })
        : api.checks.create({ ...fields, name: statusContext(gate), head_sha: showing.sha }));
    }
  });
}

async function changesFor(
  { github, secrets }: GitHubHost,
  appId: number,
  showing: Showing,
): Promise<(GateResult & { content: Content; old?: Shown })[]> {
  const { api, repo } = github;
  const checks = await api.paginate(api.checks.listForRef, { ...repo, ref: showing.sha, app_id: appId, per_page: 100 });
  const newest = new Map(checks.sort((a, b) => a.id - b.id).map((check) => [check.name, check]));
  const shown = GATES.flatMap((gate) => resultOf(gate, newest.get(statusContext(gate))) ?? []);
  return showing.results(shown).flatMap((result) => {
    const old = newest.get(statusContext(result.gate));
    const content = secrets.redactAll(contentOf(github, result, showing));
    return old?.external_id === content.external_id ? [] : { ...result, content, old };
  });
}

function resultOf(gate: Gate, check?: Shown): GateResult | undefined {
  if (!check) return undefined;
  const { conclusion, output } = check;
  const state = conclusion === "success" || conclusion === "failure" ? conclusion : conclusion ? "error" : "pending";
  return { gate, state, description: output.title ?? "" };
}

function contentOf(github: GitHub, { gate, state, description }: GateResult, { run }: Showing): Content {
  const output: Content["output"] = { title: description, summary: inline(description) };
  if (state === "pending") return { status: "queued", output, external_id: hashOf(output) };
  const annotations = annotationsOf(gate, state === "success", run);
  output.annotations = annotations.slice(0, MOST_ANNOTATIONS);
  if (annotations.length > MOST_ANNOTATIONS)
    output.summary += `\n\nThe worst ${MOST_ANNOTATIONS} of ${annotations.length} notes are shown on their lines.`;
  if (run) output.text = reportOf(github, run, gate);
  const button = run && state !== "success" && buttonFor(run);
  // A plan is approved where it is shown.
  const retry = button && button.identifier === "retry" && button;
  const content = { conclusion: CONCLUSIONS[state], output, actions: retry ? [{ ...retry }] : [] };
  // Later steps add to a report, which is no reason for a new check run.
  const print = hashOf({ ...content, output: { ...output, text: Boolean(output.text) } });
  return { ...content, external_id: retry ? `${bindingOf(run)}:${print}` : print };
}

/** The gate's page of the board, or that of the plugin's gate which holds it up. Its links are relative to that page. */
function reportOf(github: GitHub, run: State, gate: Gate): string | undefined {
  const { folder, index } = FOLDERS[gate];
  const unit = gateRows(run).find((row) => row.gate === gate)?.unit;
  if (!unit?.latest) return undefined;
  const path = stepOf(run, unit).plugin ? `${PLUGIN_PAGES}/${unit.key}.md` : `${folder}/${index}`;
  const page = pagesOf(run, unit.key)[path];
  const url = new Links(github.url, run).page(path);
  const absolute = (_: string, link: string): string => `](${new URL(link, url)})`;
  return page && fitReport(page.replace(/(?<!\\)\]\(([\w./-]+\.md)\)/g, absolute), url);
}
