const breaches = new Set();

/** Notes where `subject` departs from what GitHub publishes. Throwing would not do: the product may swallow errors. */
export function noteBreaches(subject, faults) {
  for (const fault of faults) breaches.add(`${subject}: ${fault}`);
}

/** Returns what has been noted, and forgets it. A test that sends a bad request on purpose calls this. */
export function takeBreaches() {
  const taken = [...breaches];
  breaches.clear();
  return taken;
}

export function throwBreaches() {
  const taken = takeBreaches();
  if (taken.length) throw new Error(`Not as GitHub's published descriptions have it:\n${taken.join("\n")}`);
}
