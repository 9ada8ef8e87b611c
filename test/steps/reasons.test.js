import { expect, test } from "vitest";
import { sendBack } from "../../src/expert/step.ts";

test("a reason can be waived by the id that its gate gave it, and never by how its text begins", () => {
  const reasons = [
    { id: "F-3a9c", text: "High at a.js:1\nFix: check it" },
    "[F-0000] A test's name",
    { text: "Critical" },
  ];
  expect(sendBack("FINDING", "No", reasons)).toMatchObject({
    reasons: ["[F-3a9c] High at a.js:1\nFix: check it", "[F-0000] A test's name", "Critical"],
    findings: [{ id: "F-3a9c", title: "High at a.js:1" }],
  });
});
