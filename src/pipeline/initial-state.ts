import type { EventOf, Stamp } from "../domain/events.ts";
import type { State } from "./state.ts";

export function initialState({ type, at, writer, head, ...start }: EventOf<"run.started"> & Stamp): State {
  return {
    events: 1,
    generation: 0,
    version: 1,
    published: false,
    firstBase: start.base.sha,
    head: head ?? start.base.sha,
    headMoved: false,
    theirs: new Set(),
    resolved: new Set(),
    held: false,
    units: new Map(),
    attempts: new Map(),
    claims: new Map(),
    batches: [],
    batchesOpened: 0,
    revisedSinceConsent: false,
    replan: [],
    feedback: [],
    loopMinutes: null,
    paused: false,
    waivable: new Map(),
    waivers: new Map(),
    revisions: [],
    answers: [],
    commands: new Map(),
    posts: new Map(),
    spent: { dollars: 0, minutes: 0 },
    spendEstimated: false,
    unsandboxed: false,
    timesReady: 0,
    ...start,
  };
}
