import type { Model } from "../agent/client.ts";
import { diagnose } from "../agent/failure.ts";
import { chooseModel } from "../agent/models.ts";
import type { Expert } from "../domain/gate.ts";
import { TIERS } from "../settings/experts.ts";
import type { Settings } from "../settings/schema.ts";
import { type Finding, findingOf, notChecked, ok } from "./finding.ts";

const WAIT_MS = 60_000;

/**
 * Asks each model for a few tokens. A list of models would be free, but not every platform has one, and it would say
 * nothing of billing or data retention.
 */
export async function checkModels(
  model: Model,
  settings: Settings,
  signal: AbortSignal,
): Promise<{ key: Finding; models: Finding[] }> {
  // Retries climb the tiers, so these are all the models that a run can reach.
  const choices = (Object.keys(settings.experts) as Expert[]).flatMap((expert) =>
    TIERS.map((_, retries) => chooseModel(settings, expert, retries)),
  );
  const ids = [...new Set(choices.map((choice) => model.offer(choice).id))];
  async function ask(id: string): Promise<void> {
    const request = { model: id, max_tokens: 16, output_config: { effort: "low" as const } };
    await (await model.messages())
      .stream({ ...request, messages: [{ role: "user", content: "Say OK." }] }, { signal, timeout: WAIT_MS })
      .finalMessage();
  }
  const problems = await Promise.all(
    ids.map((id) => ask(id).catch((error) => diagnose(error, id, model, Date.now()).problem)),
  );
  signal.throwIfAborted();
  const answered = ids.filter((_, index) => !problems[index]);
  const failures = problems.flatMap((problem) => (problem ? findingOf(problem) : []));
  if (answered.length > 0) {
    return {
      key: ok("The credentials on this machine work."),
      models: [ok(`${answered.join(", ")} answered.`), ...failures],
    };
  }
  const [first] = failures;
  if (first && problems.every((problem) => problem?.kind === "key")) return { key: first, models: [NO_KEY] };
  const distinct = new Map(failures.map((failure) => [failure.text, failure]));
  return { key: notChecked("No model answered."), models: [...distinct.values()] };
}

export const NO_KEY = notChecked("They cannot be asked without working credentials.");
