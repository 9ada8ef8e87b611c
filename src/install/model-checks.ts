import type { Model } from "../agent/client.ts";
import { diagnose } from "../agent/failure.ts";
import { chooseModel, type connectTiers } from "../agent/models.ts";
import type { Expert } from "../domain/gate.ts";
import { TIERS } from "../settings/experts.ts";
import type { Settings } from "../settings/schema.ts";
import { type Finding, findingOf, notChecked, ok } from "./finding.ts";

const WAIT_MS = 60_000;

type Checked = { key: Finding; models: Finding[] };

/**
 * Asks each model for a few tokens, and gives the findings for each provider. A list of models would be free, but not
 * every provider has one, and it would say nothing of billing or data retention.
 */
export function checkModels(
  tiers: ReturnType<typeof connectTiers>,
  settings: Settings,
  signal: AbortSignal,
): Promise<Checked[]> {
  const reached = new Map<Model, Set<string>>();
  // Retries climb the tiers, so these are all the models that a run can reach.
  for (const expert of Object.keys(settings.experts) as Expert[]) {
    for (const retries of TIERS.keys()) {
      const { model, choice } = chooseModel(tiers, settings, expert, retries, { atMost: "cheap" });
      reached.set(model, (reached.get(model) ?? new Set<string>()).add(model.offer(choice).id));
    }
  }
  return Promise.all([...reached].map(([model, ids]) => checkProvider(model, [...ids], signal)));
}

async function checkProvider(model: Model, ids: string[], signal: AbortSignal): Promise<Checked> {
  async function ask(id: string): Promise<void> {
    const prompt = { messages: [{ role: "user" as const, content: "Say OK." }] };
    const request = { id, effort: "low" as const, prompt, mostTokens: 0, maxTokens: 16 };
    await (await model.wire()).send(request, { signal, timeout: WAIT_MS }, () => undefined);
  }
  const problems = await Promise.all(
    ids.map((id) => ask(id).catch((error) => diagnose(error, id, model, Date.now()).problem)),
  );
  signal.throwIfAborted();
  const answered = ids.filter((_, index) => !problems[index]);
  const failures = problems.flatMap((problem) => (problem ? findingOf(problem) : []));
  if (answered.length > 0) {
    return {
      key: ok(`The credentials on this machine work with ${model.advice.name}.`),
      models: [ok(`${answered.join(", ")} answered.`), ...failures],
    };
  }
  const [first] = failures;
  if (first && problems.every((problem) => problem?.kind === "key")) return { key: first, models: [NO_KEY] };
  const distinct = new Map(failures.map((failure) => [failure.text, failure]));
  return { key: notChecked("No model answered."), models: [...distinct.values()] };
}

export const NO_KEY = notChecked("They cannot be asked without working credentials.");
