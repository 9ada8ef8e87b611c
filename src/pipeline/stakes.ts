import { filesOf, type Task } from "../domain/outputs/plan.ts";
import { accepted, type State, type Unit } from "./state.ts";

// How much is at stake in a step, by size and risk. That decides who is asked, and how hard they think.

export type Stakes = "low" | "usual" | "high";

const SMALL = { requestCharacters: 6_000, requirements: 8, sizes: ["S", "M"], files: 6, lines: 200 };
/** In a title or a path. A slip there costs more than any model does. */
const SENSITIVE =
  /(?<![a-z])(o?auth([nz]|entic\w*|ori[sz]\w*)?|log(in|out)|sign(ing)?[-_ ]?(in|on)|jwt|sso|passw(or)?ds?|credentials?|secrets?|\w*crypt\w*|secur\w+|vulnerab\w+|cve|xss|csrf|injection|saniti[sz]\w+|permissions?|sessions?|payments?|billing|migrations?|deadlocks?|race)(?![a-z])/;

export function soundsSensitive(text: string): boolean {
  return SENSITIVE.test(text.replace(/(?<=[a-z])[A-Z]/g, " $&").toLowerCase());
}

export function isSensitive({ request, scan }: State, tasks: Task[]): boolean {
  const paths = tasks.length > 0 ? tasks.flatMap(filesOf) : (scan?.modules.map(({ file }) => file) ?? []);
  return [request.title, ...paths].some(soundsSensitive);
}

function isSmallRequest({ request, spec, documents, goal, plan, scan }: State): boolean {
  const said = [request.body, ...request.notes.map(({ text }) => text)].join("");
  const requirements = (plan ?? scan)?.requirements.length ?? 0;
  const isShort = said.length <= SMALL.requestCharacters && requirements <= SMALL.requirements;
  return isShort && !spec && !goal && documents.size === 0;
}

/** The planner's word for the size is checked against the files, and then against the lines. */
function isSmallChange(state: State): boolean {
  const { plan } = state;
  if (!plan) return true;
  const [task, second] = plan.tasks;
  const needsAPerson = plan.newDependencies.length + plan.harnessChanges.length > 0;
  if (!task || second || needsAPerson || !SMALL.sizes.includes(task.size) || task.architecture === "full") return false;
  const isShort = accepted(state, "work").every(({ lines }) => lines <= SMALL.lines);
  return isShort && new Set(filesOf(task)).size <= SMALL.files;
}

export function stakesOf(state: State, unit: Pick<Unit, "tasks"> & Partial<Pick<Unit, "timesSentBack">>): Stakes {
  const all = state.plan?.tasks ?? [];
  const tasks = all.filter(({ id }) => unit.tasks.length === 0 || unit.tasks.includes(id));
  if (isSensitive(state, tasks) || tasks.some(({ size }) => size === "XL")) return "high";
  return isSmallRequest(state) && isSmallChange(state) && !unit.timesSentBack ? "low" : "usual";
}

/** A small change within files that exist leaves an architect nothing to judge. */
export function needsNoArchitect(state: State, unit: Parameters<typeof stakesOf>[1]): boolean {
  const staysInside = ({ size, architecture, files }: Task): boolean =>
    size === "S" && architecture === "sign-off" && files.create.every((path) => files.test.includes(path));
  return stakesOf(state, unit) === "low" && state.plan?.tasks.every(staysInside) === true;
}
