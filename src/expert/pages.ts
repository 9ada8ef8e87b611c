import { defineTool, type Tool, ToolError } from "../agent/tool.ts";
import { Page } from "../domain/outputs/pages.ts";
import { hasBrowser } from "../quality/browser.ts";
import { type Look, lookAt, showsAPage } from "../quality/pages/look.ts";
import { hasPages, serversFor } from "../quality/pages/servers.ts";
import { viewOf } from "../testing/ecosystems/index.ts";
import type { Testbed, WorkingCopy } from "../testing/testbed.ts";
import { cutAtLine } from "../text/shorten.ts";
import { paragraphs, some } from "../text/wording.ts";
import { isWanted } from "./checks.ts";
import { productOf } from "./lookups.ts";
import type { StepContext } from "./step.ts";
import { snapshotOf } from "./tools.ts";

/** Where this is false, no expert hears of pages, and so they cost no tokens. */
export async function showsPages(context: StepContext): Promise<boolean> {
  const { repository, state, settings } = context;
  if (state.plan?.tasks.some(({ pages }) => pages?.length)) return true;
  if (!isWanted(context, "pages")) return false;
  const files = await repository.files(state.head);
  return hasPages(files.keys(), () => viewOf(repository, state.head), productOf(state, settings));
}

/** The browser, where there is one and something to see with it. It shows what gate 5 would. */
export async function pageTools(context: StepContext, testbed: Testbed, copy: WorkingCopy): Promise<Tool[]> {
  if (!((await showsPages(context)) && (await hasBrowser(testbed.shell)))) return [];
  const { repository, state, settings } = context;
  const setting = { testbed, startSeconds: settings.quality.startSeconds };
  // To find that a script is only a watcher takes long, so that is done once.
  const silent = new Set<string>();
  const tool = defineTool({
    name: "open_page",
    description:
      "Build and serve your files afresh, open a page in a browser with no network, and do the actions in turn. Returns a screenshot, the console's errors and the accessibility tree. At gate 5, a task's `pages` must load with no new error.",
    input: Page,
    async run(page) {
      const tree = await snapshotOf(copy);
      const servers = serversFor(await viewOf(repository, tree), [page], productOf(state, settings));
      const worthTrying = servers.filter(({ name }) => !silent.has(name));
      const looks = await lookAt(setting, tree, worthTrying.length > 0 ? worthTrying : servers, [page]);
      const look = looks.find(showsAPage);
      const failures = looks.filter((other) => other !== look).map(describeFailure);
      const seen = look?.pages[0];
      if (!seen?.picture) throw new ToolError(paragraphs(`${page.path} does not load.`, ...failures));
      for (const { server, status } of looks) if (status === "unhealthy" && server.isGuess) silent.add(server.name);
      const text = paragraphs(
        ...failures,
        `Served by ${look?.server.name}.`,
        seen.notFound && `The actions stopped, since nothing visible matches "${seen.notFound}".`,
        `Console errors:\n${cutAtLine([...new Set(seen.errors)].join("\n"), 4_000) || "none"}`,
        seen.unreached.length > 0 && `Not loaded, for want of a network: ${some(seen.unreached)}`,
        `Accessibility tree:\n${cutAtLine(seen.outline, 6_000)}`,
      );
      return { text, images: [{ mediaType: "image/png", bytes: seen.picture }] };
    },
  });
  return [tool];
}

function describeFailure({ server, trouble, pages, output }: Look): string {
  return `Tried ${server.name}: ${trouble ?? pages[0]?.failure}\n${output.slice(-1_500)}`.trim();
}
