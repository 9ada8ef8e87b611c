/**
 * The script, with the first developer of each task held at its last turn until all have come that far. Developers who
 * worked one after another would wait for ever. `then` runs once they have met.
 */
export function meeting(script, tasks, then = () => {}) {
  const absent = new Set(tasks);
  let release;
  const met = new Promise((resolve) => {
    release = resolve;
  }).then(then);
  const held = new Set();
  return script.map(([step, turns, about]) => {
    const task = tasks.find((id) => about?.includes(id) && !held.has(id));
    if (!task) return [step, turns, about];
    held.add(task);
    const wait = async () => {
      absent.delete(task);
      if (absent.size === 0) release();
      await met;
      return turns.at(-1);
    };
    return [step, turns.with(-1, wait), about];
  });
}
