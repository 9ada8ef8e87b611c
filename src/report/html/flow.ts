import { Graph, layout } from "@dagrejs/dagre";
import type { Step } from "../run/steps.ts";
import { count } from "../summary.ts";
import { icon, role, toneOf, wordFor } from "./marks.ts";
import { anchor, card, html, type Markup } from "./markup.ts";

const BOX = { width: 196, height: 40 };
/** Room at the right for the arcs of work that was sent back, and the distance between two of them. */
const ARC = { first: 22, next: 12, label: 22 };

interface Point {
  x: number;
  y: number;
}

/** The flow from top to bottom. Steps that can run side by side share a level. */
export function flowCard(steps: Step[]): Markup {
  const graph = new Graph();
  graph.setGraph({ ranksep: 16, nodesep: 14, edgesep: 10, marginx: 4, marginy: 4 });
  const numbers = new Map(steps.map(({ name }, index) => [name, `${index}`]));
  const needs = directNeeds(steps);
  for (const number of numbers.values()) graph.setNode(number, { ...BOX });
  for (const { name } of steps)
    for (const need of needs.get(name) ?? []) graph.setEdge(`${numbers.get(need)}`, `${numbers.get(name)}`, {});
  layout(graph);

  const centre = (name: string): Point => graph.node(`${numbers.get(name)}`);
  const { width = 0, height = 0 } = graph.graph();
  const returns = steps.flatMap(({ name, sentBack }) => sentBack.map((back) => ({ from: name, ...back })));
  const rightOf = (top: Point, bottom: Point): number =>
    Math.max(...steps.map(({ name }) => centre(name)).flatMap(({ x, y }) => (y >= top.y && y <= bottom.y ? x : [])));
  const arcs = returns.map(({ from, to, times }, index) => {
    const [start, end] = [centre(from), centre(to)];
    return {
      start,
      end,
      times,
      x: Math.max(start.x, rightOf(end, start)) + BOX.width / 2 + ARC.first + index * ARC.next,
    };
  });
  const full = Math.max(width, ...arcs.map(({ x }) => x + ARC.label));

  const lines = graph.edges().map((edge: { v: string; w: string }) => {
    const bends = graph.edge(edge).points?.slice(2, -2) ?? [];
    return line(graph.node(edge.v), bends, graph.node(edge.w));
  });
  const drawing = html`<svg class="flow" width="${full}" height="${height}" viewBox="0 0 ${full} ${height}" role="list" aria-label="Steps">
    <g aria-hidden="true">${lines}${arcs.map(arc)}</g>
    ${steps.map((step) => box(step, needs.get(step.name) ?? [], centre(step.name)))}</svg>`;
  return card("flow", "Flow", arcs.length > 0 && "A dashed arrow is work sent back.", drawing);
}

/** What each step needs, less what its other needs already imply. */
function directNeeds(steps: Step[]): Map<string, string[]> {
  const before = new Map<string, Set<string>>();
  return new Map(
    steps.map(({ name, needs }) => {
      const implied = new Set(needs.flatMap((need) => [...(before.get(need) ?? [])]));
      before.set(name, new Set([...implied, ...needs]));
      return [name, needs.filter((need) => !implied.has(need))];
    }),
  );
}

function line(from: Point, bends: Point[], to: Point): Markup {
  const half = BOX.height / 2;
  // A long edge has a bend on each level that it passes, and another between every two.
  const passing = bends.filter((_, index) => index % 2 === 0);
  let last = { x: from.x, y: from.y + half };
  let path = `M${last.x} ${last.y}`;
  for (const { x, y } of [...passing, to]) {
    const middle = (last.y + y - half) / 2;
    path += `C${last.x} ${middle} ${x} ${middle} ${x} ${y - half}V${y}`;
    last = { x, y: y + half };
    if (y !== to.y) path += `V${last.y}`;
  }
  return html`<path class="edge" d="${path}"/>`;
}

function arc({ start, end, x, times }: { start: Point; end: Point; x: number; times: number }): Markup {
  const [from, to] = [start.y - 7, end.y + 7];
  const tip = end.x + BOX.width / 2 + 2;
  return html`<g class="back"><path d="M${start.x + BOX.width / 2} ${from}H${x - 8}q8 0 8-8V${to + 8}q0-8-8-8H${tip}"/>
    <polygon points="${tip},${to} ${tip + 7},${to - 4} ${tip + 7},${to + 4}"/>
    <text x="${x + 3}" y="${from + 8}">${times}×</text></g>`;
}

function box(step: Step, needs: string[], { x, y }: Point): Markup {
  const { name, state, each, sentBack } = step;
  const spoken = [
    wordFor(state),
    ...(needs.length > 0 ? [`after ${needs.join(" and ")}`] : []),
    ...sentBack.map(({ to, times }) => `sent work back to ${to} ${count(times, "time")}`),
  ];
  return html`<g role="listitem"><foreignObject x="${x - BOX.width / 2}" y="${y - BOX.height / 2}" width="${BOX.width}" height="${BOX.height}">
    <a class="node ${toneOf(state)}" href="#${anchor("step", name)}" title="${name}: ${wordFor(state)}">${icon(state)}
    <span><b>${name}${each !== "run" && html` <i>each ${each}</i>`}</b> <small>${role(step)}</small></span>
    <span class="spoken">, ${spoken.join(", ")}</span></a></foreignObject></g>`;
}
