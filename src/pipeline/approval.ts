import type { Grant } from "../domain/outputs/heard.ts";
import { filesOf, labelOf, type Plan } from "../domain/outputs/plan.ts";
import { documentOf } from "./documents.ts";
import { hashOfPart } from "./hash.ts";
import { type State, staysWithoutTests } from "./state.ts";

/** Covers everything that a person is shown and agrees to. */
export function planHash({ plan, architecture, scan, documents }: State): string {
  const parts = [plan, architecture, scan?.baseline.failing, ...documents.values()];
  return parts.map((part) => part && hashOfPart(part)).join("-");
}

export function documentsHash({ documents }: State): string {
  return [...documents.values()].map(hashOfPart).join("-");
}

/** What in the plan only a person may allow, and none has. */
export function needsPerson(state: State): string[] {
  const { plan, scan, consent, waitsForApproval } = state;
  const beyond = (termsOf: (of: Plan) => string[]): boolean =>
    exceeds(plan && termsOf(plan), consent && termsOf(consent.plan));
  // A writer who asked for a change has approved it.
  const unasked = (kind: Grant["kind"], subjects: string[]): string[] =>
    subjects.filter((subject) => !state.grants.some((grant) => grant.kind === kind && grant.subject === subject));
  const expectations = (of?: Plan): string[] => of?.changedExpectations.map(({ file }) => file) ?? [];
  const bent = expectations(plan).filter((file) => !isGranted(state, file));
  const required = unasked("requirement", idsOf((consent?.plan ?? scan)?.requirements));
  const steps = scan?.baseline.failedSteps;
  const failing = scan?.baseline.failing.filter((id) => !steps?.includes(id));
  const isStartAgreed = consent && (staysWithoutTests(state) || !staysWithoutTests({ scan, plan: consent.plan }));
  const needs: [boolean, string][] = [
    [exceeds(bent, expectations(consent?.plan)), "changes what existing tests expect"],
    [beyond((of) => of.harnessChanges.map(({ file }) => file)), "changes how the tests run"],
    [beyond((of) => of.newDependencies.map(labelOf)), "adds a dependency"],
    // A build is asked for a whole new project, whose design names its runner.
    [
      Boolean(scan?.starter) && !isStartAgreed && !documentOf(state, "design"),
      staysWithoutTests(state) ? "has no tests to check it" : "sets up the repository's first tests",
    ],
    [exceeds(failing, consent?.failing), "starts from tests that already fail"],
    [exceeds(steps, consent?.failing), "starts from a test script of which a part already fails"],
    [exceeds(required, idsOf(plan?.requirements)), "drops a requirement"],
    [state.specChangedSinceConsent && state.approvedHash !== planHash(state), "follows a change in the spec"],
    [
      waitsForApproval && exceeds(criterionHashes(consent?.plan), criterionHashes(plan)),
      "drops or alters an approved criterion",
    ],
  ];
  return needs.filter(([needed]) => needed).map(([, reason]) => reason);
}

/** An amendment that stays within what was approved goes ahead unasked. */
export function mustWait(state: State): boolean {
  const unseen = state.waitsForApproval && (!state.consent || state.revisedSinceConsent);
  return unseen || needsPerson(state).length > 0;
}

/** A writer's words cover the tasks that were planned on them, and none that a later plan adds or alters. */
function isGranted({ plan, grants }: State, file: string): boolean {
  const touching = plan?.tasks.filter((task) => filesOf(task).includes(file)).map(hashOfPart);
  return grants.some(
    ({ kind, subject, tasks }) => kind === "expectation" && subject === file && tasks && !exceeds(touching, tasks),
  );
}

function idsOf(items: { id: string }[] = []): string[] {
  return items.map(({ id }) => id);
}

function criterionHashes(plan: Plan | undefined): string[] {
  return plan?.tasks.flatMap((task) => task.criteria.map(hashOfPart)) ?? [];
}

function exceeds(terms: string[] = [], allowed: string[] = []): boolean {
  const known = new Set(allowed);
  return terms.some((term) => !known.has(term));
}
