import { expect, test } from "vitest";
import { commandOfLabel, parseCommand } from "../../src/github/read/commands/parse-command.ts";

test.for([
  "/dg approve",
  "\ufeff/DG Approve.\r\n",
  "/dg\u00a0approve!",
  "／ｄｇ\u3000ａｐｐｒｏｖｅ。",
  "Looks good.\n/dg approve\nThanks",
  "> Comment `/dg revise` or\n> /dg cancel\n/dg approve",
  '<img src="a.png">\n/dg approve',
  "/dg approve\n\n/dg approve",
  "/dg approve\n\n-- \nmaintainer",
  "/dg approve\n\nOn Monday, bot\nwrote:\n/dg cancel",
])("%j approves", (body) => {
  expect(parseCommand(body)).toEqual({ command: { name: "approve" } });
});

test.for([
  ["/dg", { name: "help" }],
  ["/dg status?", { name: "status" }],
  ...["2", "#2", "plan 2", "Plan #2.", "２"].map((n) => [`/dg approve ${n}`, { name: "approve", plan: 2 }]),
  ...["25", "$25", "＄２５", "25.00 USD", "25."].map((n) => [`/dg budget ${n}`, { name: "budget", dollars: 25 }]),
  ["/dg fix", { name: "fix", text: "" }],
  ["/dg goal: All tests pass", { name: "goal", text: "All tests pass" }],
  ...["F-3a9c It is safe", "f-3A9C: It is safe", "`F-3a9c` - It is safe", "Ｆ－３ａ９ｃ\r\nIt is safe"].map((args) => [
    `/dg waive ${args}`,
    { name: "waive", id: "F-3a9c", reason: "It is safe" },
  ]),
  ...Object.entries({
    "5m": 5,
    "10 minutes": 10,
    "１０Ｍ": 10,
    "2h": 120,
    "1.5 hours": 90,
    "7d": 10_080,
    "Off.": null,
  }).map(([interval, minutes]) => [`/dg loop ${interval}`, { name: "loop", minutes }]),
  ["/dg retry", { name: "retry" }],
  ["/dg retry 0", { name: "retry", gate: 0 }],
  ...["4", "Gate 4", "dg/4-tdd", "`dg/4-tdd`"].map((gate) => [`/dg retry ${gate}`, { name: "retry", gate: 4 }]),
  ["/dg discard", { name: "discard", confirmed: false }],
  ["/dg discard Confirm.", { name: "discard", confirmed: true }],
  ["/dg review", { name: "review", text: "" }],
  ["/dg review: the locking", { name: "review", text: "the locking" }],
  ...["pause", "resume", "sync", "merge", "takeover"].map((name) => [`/dg ${name}`, { name }]),
  ["/dg plan.", { name: "plan", text: "" }],
  ["/dg run .gitignore Ｏnly.", { name: "run", text: ".gitignore Ｏnly." }],
  ["/dg answer: B\r\n\r\nSent from my phone", { name: "answer", text: "B" }],
  ["/dg answer B\n\nAm Montag schrieb bot ***@***.***>:\n> text", { name: "answer", text: "B" }],
  ["/dg revise\n\n    code\nmore", { name: "revise", text: "    code\nmore" }],
  ["/dg revise Use\n```\n/dg cancel\n-- \n```\n-- \nme", { name: "revise", text: "Use\n```\n/dg cancel\n-- \n```" }],
])("%j is %j", ([body, command]) => {
  expect(parseCommand(body)).toEqual({ command });
});

test.for([
  "Try /dg approve",
  "/dgx approve",
  "/dg/file",
  "> /dg approve",
  "`/dg approve`",
  "`a\n/dg approve\n`",
  "```\n/dg approve",
  "- a\n  ~~~\n  /dg approve\n  ~~~",
  "    /dg approve",
  "<!--\n\n/dg approve\n-->",
  "a <!--\n/dg approve\n-->",
  "<blockquote>\n\n/dg approve\n\n</blockquote>",
  "<pre>\n/dg approve\n</pre>",
])("%j is an ordinary comment", (body) => {
  expect(parseCommand(body)).toBeNull();
});

test.for([
  ["/dg aprove", "Did you mean `/dg approve [n]`?"],
  ["/dg constructor", "The commands are `plan`, `run`"],
  ["/dg @user <!-- `", "is not a command"],
  ["/dg approve but change X", "Nothing was approved"],
  ["/dg approve\nbut change X", "Nothing was approved"],
  ["/dg approve 0", "Nothing was approved"],
  ["/dg approve\n/dg cancel", "more than one command"],
  ["/dg revise", "`/dg revise <text>`"],
  ["/dg goal", "`/dg goal <condition>`"],
  ["/dg merge when green", "Nothing was done"],
  ["/dg discard it", "Nothing was discarded"],
  ...["", "F-3a9c", "It is safe", "F-3a9cd It is safe"].map((args) => [`/dg waive ${args}`, "Nothing was waived"]),
  ...["", "10", "4m", "8d", "1 month"].map((interval) => [`/dg loop ${interval}`, "5 minutes to 7 days"]),
  ...["9", "dg/4-review", "later"].map((gate) => [`/dg retry ${gate}`, "a gate from 0 to 8"]),
  ["/dg cancel if it fails", "Nothing was done"],
  ...["", "0", "-5", "1,500", "1.500", "€5"].map((amount) => [`/dg budget ${amount}`, "`/dg budget 25`"]),
])("%j gets a reply with %j", ([body, advice]) => {
  const { mistake } = parseCommand(body);
  expect(mistake).toContain(advice);
  expect(mistake).not.toContain("<!--");
  expect(parseCommand(mistake)).toBeNull();
});

test.for(["> ", "- ", "[", "*a ", "a <!--", "![a]("])("finds a command below a full comment of %j", (unit) => {
  expect(parseCommand(`${unit.repeat(65_000 / unit.length)}\n\n/dg status`)).toEqual({ command: { name: "status" } });
});

test("labels give commands in any case", () => {
  expect(["DG:Plan", "dg:approved", "dg:Bug", "dg:paused", "dg:done"].map(commandOfLabel)).toEqual([
    { name: "plan", text: "" },
    { name: "approve" },
    { name: "fix", text: "" },
    { name: "pause" },
    null,
  ]);
});
