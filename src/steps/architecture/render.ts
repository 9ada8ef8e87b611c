import { page } from "../../blackboard/pages.ts";
import type { Architecture } from "../../domain/architecture.ts";
import type { Output } from "../../domain/outputs.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { code, fence, inline, paragraph, table } from "../../report/text.ts";
import { listed, verdictLine } from "../shared/pages.ts";
import type { Pages } from "../step.ts";

export function renderArchitecture(_: State, unit: Unit): Pages {
  const others = unit.status === "passed" && unit.accepted ? architecturePages(unit.accepted) : {};
  const links = Object.keys(others).map((path) => `[${path}](${path})`);
  return { index: page("Architecture", verdictLine(unit), listed("Current pages", links)), others };
}

export function architecturePages(output: Output): Record<string, string> {
  if (output.kind !== "architecture") return {};
  const { responses, contracts, decisions } = output.architecture;
  return Object.fromEntries([
    ...responses.map((response) => [
      `${response.level === "sign-off" ? "signoffs" : "modules"}/${response.task}.md`,
      responsePage(response),
    ]),
    ...contracts.map((contract, index) => [`contracts/contract-${index + 1}.md`, contractPage(contract)]),
    ...decisions.map((decision) => [`decisions/${decision.id}.md`, decisionPage(decision)]),
  ]);
}

function responsePage({ task, level, note, modules, diagram }: Architecture["responses"][number]): string {
  const changes = modules.map(({ path, change }) => `${code(path)}: ${inline(change)}`);
  return page(`${task}: ${level}`, paragraph(note), listed("Modules", changes), diagram && fence(diagram, "mermaid"));
}

function contractPage({ name, signature, behaviour, provider, tasks }: Architecture["contracts"][number]): string {
  return page(
    inline(name),
    fence(signature),
    paragraph(behaviour),
    `Provided by ${code(provider)}, for ${tasks.join(", ")}.`,
  );
}

function decisionPage(decision: Architecture["decisions"][number]): string {
  return page(
    `${decision.id} ${inline(decision.title)}`,
    paragraph(decision.context),
    table(
      ["Option", "Trade-off"],
      decision.options.map(({ name, tradeoff }) => [inline(name), inline(tradeoff)]),
    ),
    `**Chosen:** ${inline(decision.chosen)}`,
    paragraph(decision.consequences),
    `Traces to ${inline(decision.tracesTo.join(", "))}.`,
  );
}
