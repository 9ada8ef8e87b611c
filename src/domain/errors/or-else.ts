/** For work whose failure only means that there is nothing to be had. */
export function orElse<Value>(work: () => Value, fallback: Value): Value {
  try {
    return work();
  } catch {
    return fallback;
  }
}
