// Reads workflow files and evaluates their expressions with GitHub's own evaluator.
import { data, Evaluator, Lexer, Parser } from "@actions/expressions";
import { truthy } from "@actions/expressions/result";
import { load } from "js-yaml";
import picomatch from "picomatch";
import { everyScope } from "./world.js";

const DEFAULT_TYPES = { pull_request: ["opened", "synchronize", "reopened"] };
const byCommit = new Map();
const byFile = new Map();

export function workflowsAt({ repository }, commit) {
  if (!byCommit.has(commit)) {
    const files = repository.git("ls-tree", commit, ".github/workflows/").matchAll(/blob (\w+)\t(.+\.ya?ml)$/gm);
    const read = ([line, blob, path]) => {
      if (!byFile.has(line)) byFile.set(line, parseWorkflow(path, repository.git("cat-file", "blob", blob)));
      return byFile.get(line);
    };
    byCommit.set(commit, [...files].map(read));
  }
  return byCommit.get(commit);
}

function parseWorkflow(path, source) {
  const definition = load(source);
  const entries = [definition.on].flat().flatMap((on) => (typeof on === "string" ? [[on]] : Object.entries(on)));
  const triggers = Object.fromEntries(entries.map(([event, filter]) => [event, filter ?? {}]));
  return { name: path, ...definition, path, source, triggers };
}

function takesBranch({ branches, "branches-ignore": ignored, tags, "tags-ignore": ignoredTags }, branch) {
  const matches = (pattern) => picomatch.isMatch(branch, pattern.replace(/^!/, ""), { dot: true });
  if (branches) return [branches].flat().findLast(matches)?.startsWith("!") === false;
  return ignored ? ![ignored].flat().some(matches) : !tags && !ignoredTags;
}

/** `branch` is the one pushed to, a pull request's base, or that of a run that ended. Path filters are not applied. */
export function listensTo(workflow, event, action, branch) {
  const trigger = workflow.triggers[event];
  if (trigger && branch && !takesBranch(trigger, branch)) return false;
  return Boolean(trigger) && [trigger.types ?? DEFAULT_TYPES[event] ?? action].flat().includes(action);
}

/** Naming any permission sets the others to none. Naming none gives the restricted default of a new repository. */
export function permissionsOf(workflow, job) {
  const permissions = job.permissions ?? workflow.permissions ?? { contents: "read" };
  return typeof permissions === "string" ? everyScope(permissions.replace("-all", "")) : permissions;
}

function evaluate(expression, contexts) {
  const tree = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), []).parse();
  return new Evaluator(tree, JSON.parse(JSON.stringify(contexts), data.reviver)).evaluate();
}

export function holds(condition = true, contexts) {
  return truthy(evaluate(String(condition).replace(/^\s*\$\{\{(.*)\}\}\s*$/s, "$1"), contexts));
}

export function interpolate(text, contexts) {
  return String(text ?? "").replace(/\$\{\{(.*?)\}\}/gs, (_, source) => evaluate(source, contexts).coerceString());
}
