import { causesOf, isNetworkFailure } from "../domain/errors/network.ts";
import { Problem } from "../domain/errors/problem.ts";
import { SETTINGS_PATH } from "../settings/schema.ts";
import type { Model } from "./client.ts";
import { SignInError } from "./providers/provider.ts";
import { ApiError } from "./providers/wires/wire.ts";

const OTHER_MODEL = `choose another under models in ${SETTINGS_PATH}`;

export interface Failure {
  /** What to report if no retry follows. */
  problem: Problem;
  transient: boolean;
  /** How long the server asked to wait, or 0. */
  retryAfterMs: number;
}

/** Says what a failed call to the model `id` means. */
export function diagnose(error: unknown, id: string, { advice, redact }: Model, now: number): Failure {
  const api = error instanceof ApiError ? error.refusal : undefined;
  // Each SDK wraps what went wrong in errors of its own.
  const causes = causesOf(error);
  const unsigned = causes.find((cause) => cause instanceof SignInError);
  const root = unsigned ?? causes.findLast(({ message }) => message);
  const said = redact(String(api?.said ?? root?.message ?? error)).slice(0, 2000);
  const meant = advice.statuses?.find(([message]) => message.test(said))?.[1];
  const status = meant ?? api?.status;
  const { name, identity } = advice;
  const detail = api?.requestId ? redact(`Request ${api.requestId}`) : undefined;
  const failure = (kind: "key" | "model", cause: string, fix: string, transient = false): Failure => ({
    problem: new Problem(kind, `${cause}: ${said}`, fix, detail),
    transient: transient && api?.headers?.get("x-should-retry") !== "false",
    retryAfterMs: retryAfter(api?.headers, now),
  });

  if (unsigned) return failure("key", `Signing in to ${name} failed`, unsigned.fix, unsigned.transient);
  if (api?.barred === "spend-limit") {
    const fix = `Raise the limit in ${advice.console}, or wait until it resets, then retry.`;
    return failure("key", `The ${name} account has reached its spend limit`, fix);
  }
  if (advice.workspace && /anthropic-workspace-id|scoped to a workspace/i.test(said))
    return failure("key", `The request names no workspace that the ${identity} may use`, advice.workspace);
  if (status === 401) return failure("key", `${name} rejected the ${identity}`, advice.rejected);
  if (status === 402 || /credit balance/i.test(said)) {
    const fix = `Add credit or mend the payment details in ${advice.console}, then retry.`;
    return failure("key", `The ${name} account cannot be billed`, fix);
  }
  if (api?.barred === "on-hold") {
    const fix = `Settle it in ${advice.console}, or use a key of another organisation.`;
    return failure("key", `The ${name} organisation is on hold`, fix);
  }
  if (status === 403) {
    const fix = `${advice.forbidden}, or ${OTHER_MODEL}.`;
    return failure("key", `The ${identity} may not use ${id}`, fix);
  }
  if (status === 404) {
    const fix = `${advice.unknownModel}, or ${OTHER_MODEL}.`;
    return failure("model", `${name} does not know the model ${id}`, fix);
  }
  if (status === 413 || /prompt is too long/i.test(said)) {
    return failure("model", `The request is too large for ${id}`, "Split the work into smaller requests.");
  }
  if (status === 400 && /retention/i.test(said)) {
    const allow = advice.retention ?? `Turn on 30-day data retention for that model in ${advice.console}`;
    const fix = `${allow} and retry, or ${OTHER_MODEL}.`;
    return failure("model", `${id} needs data retention, which this account has off`, fix);
  }
  if (status === 429) {
    const fix = `Retry in a few minutes. If it repeats, raise the rate limit in ${advice.console}.`;
    return failure("model", `The ${name} account stayed over its rate limit`, fix, true);
  }
  if (status === undefined && causes.some((cause) => cause instanceof TypeError) && !isNetworkFailure(error)) {
    const fix = "Check any base URL, proxy and certificate. If they are right, report this as a bug.";
    return failure("model", `The request to ${name} could not be made`, fix);
  }
  if (status === undefined || status === 408 || status === 409 || status >= 500) {
    const fix = `Check the network and ${name}'s status page, then retry.`;
    return failure("model", `The ${name} API gave no complete answer`, fix, true);
  }
  const fix = `Check that the model supports tools, effort and any images, or ${OTHER_MODEL}. If it does, report this as a bug.`;
  return failure("model", `The API refused the request to ${id}`, advice.refused ? `${advice.refused} ${fix}` : fix);
}

function retryAfter(headers: Headers | undefined, now: number): number {
  const value = headers?.get("retry-after") ?? "";
  return Number(headers?.get("retry-after-ms")) || Number(value) * 1000 || Date.parse(value) - now || 0;
}
