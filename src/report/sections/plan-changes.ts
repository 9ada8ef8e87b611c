import { type Criterion, criteriaOf, filesOf, type Plan, type Task } from "../../domain/outputs/plan.ts";
import type { Voice } from "../../text/escape.ts";

const TASK_PARTS: [part: string, of: (task: Task) => unknown][] = [
  ["title", (task) => task.title],
  ["kind", (task) => task.kind],
  ["size", (task) => task.size],
  ["description", (task) => task.description],
  ["tests", (task) => task.tests],
  ["pages", (task) => task.pages],
  ["non-goals", (task) => task.nonGoals],
  ["order", (task) => task.dependsOn],
  ["notes for the developer", (task) => [task.context, task.conventions, task.architecture, task.role]],
];

interface Difference<Item> {
  dropped: Item[];
  changed: [before: Item, after: Item][];
  added: Item[];
}

const same = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

/** An item that has only been given another id is no change. */
function compare<Item extends { id: string }>(
  before: Item[],
  after: Item[],
  gist: (item: Item) => unknown,
): Difference<Item> {
  const notIn = (items: Item[], others: Item[]): Item[] => {
    const gists = new Set(others.map((item) => JSON.stringify(gist(item))));
    return items.filter((item) => !gists.has(JSON.stringify(gist(item))));
  };
  const [gone, come] = [notIn(before, after), notIn(after, before)];
  const changed = gone.flatMap((old) =>
    come.filter(({ id }) => id === old.id).map((item): [Item, Item] => [old, item]),
  );
  const alone = (items: Item[]): Item[] => items.filter((item) => !changed.some((pair) => pair.includes(item)));
  return { dropped: alone(gone), changed, added: alone(come) };
}

/** The tasks of `after` that a reader of `before` has not seen as they are. */
export function tasksToRead(before: Plan, after: Plan): Task[] {
  return after.tasks.filter((task) => !before.tasks.some((old) => same(old, task)));
}

/** How a plan differs from an earlier one, a line for each thing. What it drops comes first. */
export function planChanges(before: Plan, after: Plan, { name, prose }: Voice): string[] {
  const sides = <Item>(of: (plan: Plan) => Item[]): [Item[], Item[]] => [of(before), of(after)];
  const criterion = ({ text, requirement, check, command }: Criterion): string =>
    `${prose(text)} (${prose(requirement)}, by ${check}${command ? ` ${name(command)}` : ""})`;
  const lines = <Item extends { id: string }>(
    what: string,
    items: [Item[], Item[]],
    worded: (item: Item) => string,
  ) => {
    const { dropped, changed, added } = compare(...items, worded);
    const line = (verb: string, item: Item): string => `${verb} ${what} ${prose(item.id)}: ${worded(item)}`;
    return [
      dropped.map((item) => line("Drops", item)),
      changed.map(([old, item]) => `${line("Changes", item)} Before: ${worded(old)}`),
      added.map((item) => line("Adds", item)),
    ];
  };
  const tasks = compare(before.tasks, after.tasks, (task) => [filesOf(task), TASK_PARTS.map(([, of]) => of(task))]);
  const taskLine = (verb: string, task: Task): string =>
    `${verb} task ${task.id}: ${prose(task.title)} (${filesOf(task).map(name).join(", ")})`;
  const filesOnlyIn = (task: Task, other: Task, verb: string): string[] => {
    const files = filesOf(task).filter((file) => !filesOf(other).includes(file));
    return files.length > 0 ? [`${verb} ${files.map(name).join(", ")}`] : [];
  };
  const taskChange = ([old, task]: [Task, Task]): string => {
    const parts = TASK_PARTS.filter(([, of]) => !same(of(old), of(task))).map(([part]) => part);
    const files = [...filesOnlyIn(task, old, "also touches"), ...filesOnlyIn(old, task, "no longer touches")];
    const all = [...(parts.length > 0 ? [`its ${parts.join(", ")}`] : []), ...files];
    return `Changes task ${task.id} (${prose(task.title)}): ${all.join("; ") || "the order of its files"}`;
  };
  const groups = [
    lines(
      "requirement",
      sides((plan) => plan.requirements),
      ({ text }) => prose(text),
    ),
    lines(
      "criterion",
      sides((plan) => plan.tasks.flatMap((task) => criteriaOf(plan, task))),
      criterion,
    ),
    [
      tasks.dropped.map((task) => taskLine("Drops", task)),
      tasks.changed.map(taskChange),
      tasks.added.map((task) => taskLine("Adds", task)),
    ],
    lines(
      "the goal's check",
      sides((plan) => plan.goalChecks.map((check, index) => ({ ...check, id: `${index + 1}` }))),
      ({ text, command }) => `${prose(text)} ${name(command)}`,
    ),
  ];
  return [0, 1, 2].flatMap((kind) => groups.flatMap((group) => group[kind] ?? []));
}
