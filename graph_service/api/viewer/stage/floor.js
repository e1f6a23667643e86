// What lies under the things: the ground and its grid, zones, walls' footprints, heat, and a trail.

import { html } from "../vendor/preact.js";
import { roundStep } from "../format.js";
import { state } from "../state.js";
import { disc, floorLine, line, linesOf, pathOf, rectangle } from "./paths.js";
import { cornersOf, hullOf, isWall } from "./things.js";

const GRID_PX = 70;
const SHADES = 4;

export function Floor({ camera, things }) {
  const { overview, view, inspected } = state;
  const trail = inspected?.entity.id === state.selected && inspected.trajectory.waypoints.map((each) => each.position);
  const standing = [...things.values()].filter(({ kind, size }) => kind === "structure" && size.z > 1);
  const { walls = [], racks = [] } = Object.groupBy(standing, (thing) => (isWall(thing) ? "walls" : "racks"));
  return html`
    <defs>
      <radialGradient id="heat">
        <stop offset="0" stop-color="#dc2626" /><stop offset="0.45" stop-color="#f97316" stop-opacity="0.65" />
        <stop offset="1" stop-color="#fbbf24" stop-opacity="0" />
      </radialGradient>
    </defs>
    ${overview?.bounds && ground(camera, overview.bounds)}
    ${view?.crowding && crowding(camera, view.crowding)}
    ${overview?.zones.map(({ name, geometry }) => {
      const path = linesOf(geometry).map((pairs) => floorLine(camera, pairs)).join("");
      return html`<path key=${name} class=${geometry.type === "LineString" ? "zone line" : "zone"} d=${path} />`;
    })}
    <path class="racks" d=${racks.map((rack) => footprint(camera, rack)).join("")} />
    <path class="walls" d=${walls.map((wall) => footprint(camera, wall)).join("")} />
    ${state.showsHeat && state.squares && heat(camera, state.squares)}
    ${trail?.length > 1 && html`<path class="trail" d=${line(camera, trail.map(({ x, y }) => ({ x, y })))} />`}`;
}

function ground(camera, { low, high }) {
  const seen = camera.window(0, 0.1);
  const [west, south] = [Math.max(low.x, seen.west), Math.max(low.y, seen.south)];
  const [east, north] = [Math.min(high.x, seen.east), Math.min(high.y, seen.north)];
  if (west > east || south > north) return null;
  const step = roundStep(GRID_PX / camera.scale);
  const lines = [];
  for (let x = Math.ceil(west / step) * step; x < east; x += step) lines.push([[x, south], [x, north]]);
  for (let y = Math.ceil(south / step) * step; y < north; y += step) lines.push([[west, y], [east, y]]);
  return html`<g>
    <path class="ground" d=${rectangle(camera, west, south, east, north)} />
    <path class="grid" d=${lines.map((pairs) => floorLine(camera, pairs)).join("")} />
  </g>`;
}

function crowding(camera, { side, tiles }) {
  const shades = Map.groupBy(tiles, ([, , fullness]) => Math.ceil(fullness * SHADES) / SHADES);
  const tile = ([x, y]) => rectangle(camera, x, y, x + side * 0.86, y + side * 0.86);
  return html`<g class="crowding">
    ${[...shades].map(([shade, each]) => html`<path opacity=${shade} d=${each.map(tile).join("")} />`)}
  </g>`;
}

function footprint(camera, thing) {
  const outline = hullOf(cornersOf(thing).map(({ x, y }) => camera.project({ x, y })));
  return outline.length ? `${pathOf(outline)}Z` : "";
}

function heat(camera, { side, items }) {
  const radius = Math.max(side * 2.2 * camera.scale, 14);
  return html`<g class="heat">
    ${items.toReversed().map(({ x, y, incidents }) => {
      const opacity = 0.3 + 0.55 * Math.sqrt(incidents / items[0].incidents);
      return html`<ellipse ...${disc(camera, { x, y }, radius)} fill="url(#heat)" opacity=${opacity} />`;
    })}
  </g>`;
}
