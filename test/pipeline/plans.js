// Random plans that gate 1 would accept.

const FILES = ["a", "b", "c", "d", "e", "f"];
export const REQUIREMENTS = [{ id: "R-1" }, { id: "R-2" }];
const NEED_A_PERSON = {
  newDependencies: (name) => ({ name, version: "1" }),
  changedExpectations: (file) => ({ file }),
  harnessChanges: (file) => ({ file }),
};

function taskOf(dice, id, earlier, criteria = [{ id: dice.fresh() }]) {
  return {
    id,
    description: dice.fresh(),
    files: { create: dice.oneIn(5) ? [dice.pick(FILES)] : [], modify: [dice.pick(FILES)], test: [] },
    criteria,
    dependsOn: earlier.filter(() => dice.oneIn(5)).map((task) => task.id),
    size: "S",
  };
}

function withTask(dice, tasks) {
  return [...tasks, taskOf(dice, `T-${dice.fresh()}`, tasks)];
}

function sometimesBeyondConsent(dice, plan) {
  if (!dice.oneIn(6)) return plan;
  if (dice.oneIn(4)) return { ...plan, requirements: plan.requirements.slice(1) };
  const [key, make] = dice.pick(Object.entries(NEED_A_PERSON));
  return { ...plan, [key]: [...plan[key], make(dice.fresh())] };
}

export function firstPlan(dice, size) {
  let tasks = [];
  while (tasks.length < size) tasks = withTask(dice, tasks);
  const none = { newDependencies: [], changedExpectations: [], harnessChanges: [] };
  return sometimesBeyondConsent(dice, { summary: dice.fresh(), requirements: REQUIREMENTS, tasks, ...none });
}

/** Keeps the plan, or adds, amends or removes tasks. Those that are done stay as they are, and those begun stay. */
export function nextPlan(dice, plan, done, begun) {
  const change = dice.pick(["keep", "add", "amend", "amend", "remove"]);
  if (change === "keep") return plan;
  let { tasks } = plan;
  if (change === "add" && tasks.length < 5) tasks = withTask(dice, tasks);
  if (change === "amend") {
    tasks = tasks.map((task, index) =>
      done.has(task.id) || dice.oneIn(3)
        ? task
        : taskOf(dice, task.id, tasks.slice(0, index), dice.oneIn(4) ? undefined : task.criteria),
    );
  }
  if (change === "remove" && tasks.length > 1 && !begun.has(tasks.at(-1).id)) tasks = tasks.slice(0, -1);
  return sometimesBeyondConsent(dice, { ...plan, summary: dice.fresh(), tasks });
}
