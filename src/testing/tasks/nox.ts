import { asWord } from "../script.ts";
import { aroundDashes, fileIn, groupOf } from "./shared.ts";
import type { Invocation, ScriptCall, TaskRunner } from "./task-runner.ts";

const SESSION = /^@(?:nox\.)?session\b((?:(?!^def )[\s\S])*)^def (\w+)\([^)]*\).*:((?:\n+[ \t].*)*)/gm;
const STRING = `"[^"\\\\\\n]*"|'[^'\\\\\\n]*'`;
const BRACKETS = `\\((?:${STRING}|[^()"']|\\((?:${STRING}|[^()"']|\\([^()]*\\))*\\))*\\)`;
const CALL = new RegExp(`^([ \\t]+)\\w+\\.(install|run|run_install|run_always)(${BRACKETS})`, "gm");
const ARGUMENT = new RegExp(`(?:${STRING}|${BRACKETS}|\\{[^}]*\\}|\\[[^\\]]*\\]|[^,"'])+`, "g");
const LITERAL = new RegExp(`^(${STRING})$`);

const stringsIn = (text = ""): string[] => [...text.matchAll(new RegExp(STRING, "g"))].map(([one]) => one.slice(1, -1));

/** The shell's words for one argument of a call. Undefined unless it is plain. */
function wordsOf(argument: string, passed: string[], { view, dir }: Invocation): string[] | undefined {
  if (LITERAL.test(argument)) return stringsIn(argument).map(asWord);
  if (/^(external|silent)=\w+$/.test(argument)) return [];
  if (/^\*\w+\.posargs$/.test(argument)) return passed;
  const usual = new RegExp(`^\\*\\(\\w+\\.posargs or [[(]((${STRING}|[\\s,])*)[\\])]\\)$`).exec(argument);
  if (usual) return passed.length > 0 ? passed : stringsIn(usual[1]).map(asWord);
  if (!/^\*nox\.project\.dependency_groups\(/.test(argument)) return undefined;
  return stringsIn(argument)
    .flatMap((name) => groupOf(view, dir, name))
    .map(asWord);
}

/** A session is Python, so it is followed only if it is a row of calls with plain arguments. */
function read(body: string, passed: string[], invocation: Invocation): { texts: string[]; isRough: boolean } {
  const code = body.replace(/("""|''')[\s\S]*?\1|^\s*#.*| {2}# .*/gm, "");
  let isRough = code.replace(CALL, "").trim() !== "";
  const texts = [...code.matchAll(CALL)].map(([, , method, list = ""]) => {
    const all = (list.slice(1, -1).match(ARGUMENT) ?? []).map((argument) => argument.trim()).filter(Boolean);
    const words = all.map((argument) => wordsOf(argument, passed, invocation));
    isRough ||= words.includes(undefined);
    return [...(method === "install" ? ["python -m pip install"] : []), ...words.flatMap((some) => some ?? [])].join(
      " ",
    );
  });
  return { texts, isRough };
}

export const nox: TaskRunner = {
  program: /^nox$/,
  files: ["noxfile.py"],

  follow(invocation) {
    const { words, env, dir, view } = invocation;
    const found = fileIn(view, dir, nox.files);
    if (!found) return null;
    const [own, passed] = aroundDashes(words);
    const sessions = [...found.text.matchAll(SESSION)].map(([, options = "", name = "", body = ""]) => ({
      name: /\bname=["']([^"']+)/.exec(options)?.[1] ?? name,
      isUsual: !options.includes("default=False"),
      body,
    }));
    const given = /(?:^| )(?:-R?[se]|--sessions?)[ =](.*?)(?= -|$)/.exec(own.join(" "))?.[1] ?? env.NOXSESSION;
    const listed = /^nox\.options\.sessions\s*=\s*[[(]([^\])]*)/m.exec(found.text)?.[1];
    const usual = listed ? stringsIn(listed) : sessions.flatMap(({ name, isUsual }) => (isUsual ? name : []));
    const names = new Set((given?.split(/[ ,]/) ?? usual).map((name) => name.replace(/-(pypy-?)?\d.*|\(.*/, "")));
    const chosen = sessions
      .filter(({ name }) => names.has(name))
      .map(({ name, body }) => ({ name, ...read(body, passed, invocation) }));
    const isRough =
      chosen.length < names.size ||
      chosen.some((session) => session.isRough) ||
      own.some((word) => /^(-[ktf]|--(keywords|tags|noxfile|install-only))$/.test(word));
    return {
      calls: chosen.map(({ name, texts }): ScriptCall => ({ name, dir, texts })),
      isRough,
      file: found.file,
      isIsolated: true,
    };
  },
};
