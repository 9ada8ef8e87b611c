import { page } from "../../blackboard/pages.ts";
import type { Architecture } from "../../domain/outputs/architecture.ts";
import type { Output } from "../../domain/outputs/outputs.ts";
import type { Pages } from "../../expert/step.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { layOutPage } from "../../report/templates/layouts.ts";
import { code, fence, inline, paragraph, table } from "../../text/escape.ts";
import { linksTo, listed, verdictPage } from "../shared/pages.ts";

export function renderArchitecture(state: State, unit: Unit): Pages {
  const others = unit.status === "passed" && unit.accepted ? architecturePages(unit.accepted, state) : {};
  return { ...verdictPage("Architecture", unit, linksTo("Current pages", others)), others };
}

export function architecturePages(output: Output, state: State): Record<string, string> {
  if (output.kind !== "architecture") return {};
  const { responses, contracts, decisions } = output.architecture;
  return Object.fromEntries([
    ...responses.map((response) => [
      `${response.level === "sign-off" ? "signoffs" : "modules"}/${response.task}.md`,
      responsePage(response),
    ]),
    ...contracts.map((contract, index) => [`contracts/contract-${index + 1}.md`, contractPage(contract)]),
    ...decisions.map((decision) => [`decisions/${decision.id}.md`, decisionPage(state, decision)]),
  ]);
}

function responsePage({ task, level, note, modules, diagram }: Architecture["responses"][number]): string {
  const changes = listed("Modules", modules, ({ path, change }) => `${code(path)}: ${inline(change)}`);
  return page(`${task}: ${level}`, paragraph(note), changes, diagram && fence(diagram, "mermaid"));
}

function contractPage({ name, signature, behaviour, provider, tasks }: Architecture["contracts"][number]): string {
  return page(
    inline(name),
    fence(signature),
    paragraph(behaviour),
    `Provided by ${code(provider)}, for ${tasks.join(", ")}.`,
  );
}

function decisionPage(state: State, decision: Architecture["decisions"][number]): string {
  return layOutPage(state, "adr", {
    id: decision.id,
    title: inline(decision.title),
    context: paragraph(decision.context),
    options: table(
      ["Option", "Trade-off"],
      decision.options.map(({ name, tradeoff }) => [inline(name), inline(tradeoff)]),
    ),
    chosen: inline(decision.chosen),
    consequences: paragraph(decision.consequences),
    traces_to: inline(decision.tracesTo.join(", ")),
  });
}
