import { Graph, layout } from "@dagrejs/dagre";
import { count } from "../../text/wording.ts";
import type { Step } from "../run/steps.ts";
import { icon, role, toneOf, wordFor } from "./marks.ts";
import { anchor, card, html, type Markup } from "./markup.ts";

const BOX = { width: 196, height: 40 };
/** The distance of the first arc of work sent back from the boxes, and of each further one from the last. */
const ARC = { first: 32, next: 10 };
/** A wider drawing scrolls, since it could not be read if it shrank to fit a phone. */
const WIDEST_SHRUNK = 500;

interface Point {
  x: number;
  y: number;
}

interface Arc {
  start: Point;
  end: Point;
  /** Where it runs upwards, and whether that is to the left (-1) or the right (1) of the boxes. */
  x: number;
  side: number;
  times: number;
}

/** The flow from top to bottom. Steps that can run side by side share a level. */
export function flowCard(steps: Step[]): Markup {
  const graph = new Graph();
  // Laid out from its end, which puts each step on the first level at which it can start.
  graph.setGraph({
    rankdir: "BT",
    ranker: "longest-path",
    ranksep: 16,
    nodesep: 14,
    edgesep: 10,
    marginx: 4,
    marginy: 4,
  });
  const numbers = new Map(steps.map(({ name }, index) => [name, `${index}`]));
  const needs = directNeeds(steps);
  for (const number of numbers.values()) graph.setNode(number, { ...BOX });
  for (const { name } of steps)
    for (const need of needs.get(name) ?? []) graph.setEdge(`${numbers.get(name)}`, `${numbers.get(need)}`, {});
  layout(graph);

  const centre = (name: string): Point => graph.node(`${numbers.get(name)}`);
  const { width = 0, height = 0 } = graph.graph();
  const arcs = arcsOf(steps, centre);
  const left = Math.min(0, ...arcs.map(({ x }) => x - 2));
  const full = Math.max(width, ...arcs.map(({ x }) => x + 2)) - left;

  const lines = graph.edges().map((edge: { v: string; w: string }) => {
    const bends = graph.edge(edge).points.slice(2, -2).reverse();
    return line(graph.node(edge.w), bends, graph.node(edge.v));
  });
  const drawing = html`<div class="flow${full > WIDEST_SHRUNK && " wide"}">
    <svg width="${full}" height="${height}" viewBox="${left} 0 ${full} ${height}" role="list" aria-label="Steps">
    <g aria-hidden="true">${lines}${arcs.map(arc)}</g>
    ${steps.map((step) => box(step, needs.get(step.name) ?? [], centre(step.name)))}</svg></div>`;
  return card("flow", "Flow", arcs.length > 0 && "A dashed arrow is work sent back.", drawing);
}

/** Each goes round the boxes between its ends, on the right unless a box there is in the way. */
function arcsOf(steps: Step[], centre: (name: string) => Point): Arc[] {
  const centres = steps.map(({ name }) => centre(name));
  const hemmedIn = (own: Point): boolean => centres.some(({ x, y }) => y === own.y && x > own.x);
  return steps
    .flatMap(({ name, sentBack }) => sentBack.map(({ to, times }) => ({ start: centre(name), end: centre(to), times })))
    .map(({ start, end, times }, index) => {
      const side = hemmedIn(start) || hemmedIn(end) ? -1 : 1;
      const passed = centres.filter(({ y }) => y >= end.y && y <= start.y);
      const furthest = Math.max(side * start.x, ...passed.map(({ x }) => side * x));
      return { start, end, times, side, x: side * (furthest + BOX.width / 2 + ARC.first + index * ARC.next) };
    });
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

function arc({ start, end, x, side, times }: Arc): Markup {
  const [from, to] = [start.y - 7, end.y + 7];
  const tip = end.x + side * (BOX.width / 2 + 2);
  const [turn, barb] = [8 * side, tip + 7 * side];
  return html`<g class="back"><path d="M${start.x} ${from}H${x - turn}q${turn} 0 ${turn} -8V${to + 8}q0 -8 ${-turn} -8H${tip}"/>
    <polygon points="${tip},${to} ${barb},${to - 4} ${barb},${to + 4}"/>
    <text x="${barb + turn}" y="${to - 6}">${times}×</text></g>`;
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
