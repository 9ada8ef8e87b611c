import { blocksOf, conversationKey, textOf } from "./prompt.js";

/**
 * A `reply` for `startModel` that plays `[{ when, turns }]`. A new conversation takes the first unused entry whose
 * `when` matches its system text and whose `about`, if it has one, is in its first message. The number of assistant
 * messages picks the turn. A turn is a reply, a function from the request to one, or a list of those for successive
 * attempts at that turn, of which the last repeats. An `optional` entry need not be taken, and gives way to a later
 * one of its kind once the script has gone past it.
 */
export function scripted(conversations) {
  const entries = conversations.map((entry, index) => ({ ...entry, index, taken: false, attempts: [] }));
  const live = new Map();

  function entryFor(body) {
    const key = conversationKey(body);
    // A first request that comes again after a passing fault is a retry; otherwise it opens a conversation.
    if (body.messages.length > 1 || live.get(key)?.retrying) return live.get(key);
    const fitting = entries.filter(
      ({ when, about = "", taken }) =>
        !taken && textOf(body.system).search(when) >= 0 && textOf(body.messages[0].content).includes(about),
    );
    const reached = entries.findLastIndex(({ taken }) => taken);
    const entry = fitting.find(({ optional, index }) => !optional || index > reached) ?? fitting[0];
    if (entry) entry.taken = true;
    live.set(key, entry);
    return entry;
  }

  async function reply(body) {
    const entry = entryFor(body);
    const number = body.messages.filter((message) => message.role === "assistant").length;
    if (!entry?.turns[number]) return unscripted(body, entry, number);
    const choices = [entry.turns[number]].flat();
    const attempt = entry.attempts[number] ?? 0;
    entry.attempts[number] = attempt + 1;
    const turn = choices[attempt] ?? choices.at(-1);
    const answer = typeof turn === "function" ? await turn(body) : turn;
    entry.retrying = number === 0 && passes(answer);
    return answer;
  }

  reply.unused = () =>
    entries.flatMap((entry) =>
      [...entry.turns.keys()]
        .filter((turn) => !entry.attempts[turn] && (entry.taken || !entry.optional))
        .map((turn) => `${nameOf(entry)}, turn ${turn + 1}`),
    );
  return reply;
}

function passes({ httpError, streamError, drop, cutOff }) {
  if (httpError) return httpError.status >= 500 || ([408, 409, 429].includes(httpError.status) && !httpError.code);
  return Boolean(streamError || drop || cutOff);
}

function nameOf({ index, when }) {
  return `conversation ${index + 1} ${when}`;
}

function unscripted(body, entry, number) {
  const subject = entry ? nameOf(entry) : `the conversation "${textOf(body.system).trim().slice(0, 80)}"`;
  const results = body.messages
    .flatMap(({ content }) => blocksOf(content))
    .filter(({ type }) => type === "tool_result");
  const last = results.length > 0 ? ` Last tool result: ${textOf(results.at(-1).content)}` : "";
  return { httpError: { status: 400, message: `No script for ${subject}, turn ${number + 1}.${last}` } };
}
