// What is drawn over the things, so that nothing can hide it: outlines, gaps, changes, and a zone being drawn.

import { html } from "../vendor/preact.js";
import { state } from "../state.js";
import { disc, floorLine, line, pathOf } from "./paths.js";
import { cornersOf, gapBetween, hullOf } from "./things.js";

const MOST_OUTLINES = 300;

export function Marks({ camera, things, emphasis, pointer }) {
  const outlined = [...emphasis.tones].filter(([id]) => things.has(id)).slice(0, MOST_OUTLINES);
  return html`
    <defs>
      <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" markerHeight="5" orient="auto">
        <path class="arrowhead" d="M0 0 8 4 0 8Z" />
      </marker>
    </defs>
    <g>${outlined.map(([id, tone]) => outline(camera, things.get(id), tone))}</g>
    <g>${things.has(state.selected) && outline(camera, things.get(state.selected), "selected")}</g>
    <g>${emphasis.gaps.map(({ ends, tone }) => gap(camera, gapBetween(...ends), tone))}</g>
    <g>${state.changes && changes(camera, state.changes)}</g>
    <g>${state.draft && draft(camera, state.draft, pointer)}</g>`;
}

function outline(camera, thing, tone) {
  const shared = { class: `outline ${tone}`, "data-id": thing.id };
  if (thing.shape === "figure" || thing.shape === "dot") {
    const radius = Math.max(0.6 * camera.scale, 10) + (tone === "selected" ? 4 : 0);
    return html`<ellipse ...${shared} ...${disc(camera, thing.centre, radius)} />`;
  }
  return html`<path ...${shared} d="${pathOf(hullOf(cornersOf(thing).map((corner) => camera.project(corner))))}Z" />`;
}

function gap(camera, ends, tone) {
  return html`<g class="gap ${tone}">
    <path d=${line(camera, ends)} />
    ${ends.map((end) => camera.project(end)).map(([cx, cy]) => html`<circle cx=${cx} cy=${cy} r="2.5" />`)}
  </g>`;
}

function changes(camera, { removed, moved }) {
  return [
    ...removed.map(({ before }) => {
      const [x, y] = camera.project(before);
      return html`<path class="gone" d="M${x - 6} ${y - 6}l12 12m0 -12l-12 12" />`;
    }),
    ...moved.map(({ before, after }) => html`<path class="move" d=${line(camera, [before, after])} marker-end="url(#arrow)" />`),
  ];
}

function draft(camera, corners, pointer) {
  const [x, y] = [camera.width / 2, camera.height / 2];
  return html`
    <path class="crosshair" d="M${x - 9} ${y}h18M${x} ${y - 9}v18" />
    ${corners.length > 0 && html`<path class="draft" d="${floorLine(camera, pointer ? [...corners, pointer] : corners)}Z" />`}
    ${corners.map(([x, y]) => camera.project({ x, y })).map(([cx, cy]) => html`<circle class="corner" cx=${cx} cy=${cy} r="4" />`)}`;
}
