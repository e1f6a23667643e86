// Names and measurements over the picture. The most telling go first, and one that would overlap is left out.

import { html } from "../vendor/preact.js";
import { idTellsLabel, isPage } from "../format.js";
import { state } from "../state.js";
import { linesOf } from "./paths.js";
import { gapBetween, topOf } from "./things.js";

const MOST = 70;
const HEIGHT_PX = 20;
const LETTER_PX = 6.3;
const WIDEST_PX = 190;
const LARGE_PX = 60;
const VISIBLE_PX = 9;
const FEW = 3;
const SIGNS = { violated: "! ", unknown: "? ", added: "+ " };

export function Labels({ camera, things, emphasis }) {
  const uncovered = [...things.values()].filter(({ id, kind }) => emphasis.tones.has(id) || kind === "person").slice(0, MOST);
  const taken = uncovered.map(({ centre }) => camera.project(centre)).map(([x, y]) => ({ x, y, width: 14, height: 8 }));
  const placed = [];
  for (const label of wanted(camera, things, emphasis)) {
    if (!camera.shows(label.at)) continue;
    const [x, y] = camera.project(label.at);
    const size = { width: Math.min(label.text.length * LETTER_PX + 14, WIDEST_PX), height: HEIGHT_PX };
    // A name that is moved aside still touches its thing, where one that is lifted far may seem to be another's.
    const shifts = label.style.startsWith("tag") ? [0, -size.width / 2 - 6, size.width / 2 + 6] : [0];
    const spots = label.lifts.flatMap((lift) => shifts.map((shift) => ({ ...size, x: x + shift, y: y - lift })));
    const spot = spots.find((each) => !taken.some((other) => overlap(each, other)));
    if (!spot) continue;
    taken.push(spot);
    if (placed.push({ ...label, ...spot }) === MOST) break;
  }
  return placed.map(({ key, text, style, x, y }) => {
    const position = { left: `${Math.round(x)}px`, top: `${Math.round(y)}px` };
    return html`<span key=${key} class="label ${style}" style=${position}>${text}</span>`;
  });
}

const overlap = (a, b) => 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

function* wanted(camera, things, { tones, beneathAnswer, gaps, dimsTheRest }) {
  const fullName = (thing) => (idTellsLabel(thing) ? thing.id : `${thing.label} ${thing.id}`);
  const named = new Set();
  function* name(thing, text, style, lifts) {
    if (!thing || named.has(thing)) return;
    named.add(thing);
    const clear = camera.tilt ? 0 : Math.min(Math.max(thing.size.y / 2, 0.5) * camera.scale, 24);
    const above = style === "quiet" ? lifts : lifts.map((lift) => lift + clear);
    yield { key: `thing ${thing.id}`, text, style, at: topOf(thing), lifts: above };
  }

  for (const [index, { ends, tone, text }] of gaps.toReversed().entries()) {
    const [from, to] = gapBetween(...ends);
    const spots = camera.scale * from.distanceTo(to) < 70 ? [-17, -27, -38, 17, -59] : [0, -21, 21, -42];
    const lifts = tone === "plain" ? spots.slice(0, 1) : spots;
    if (text) yield { key: `gap ${index}`, text, style: `measure ${tone}`, at: from.lerp(to, 0.5), lifts };
  }
  for (const id of [state.selected, ...tones.keys()].filter((each) => things.has(each))) {
    const tone = tones.get(id) ?? "selected";
    // A violation keeps its sign when an answer lights it up.
    yield* name(things.get(id), `${SIGNS[beneathAnswer.get(id)] ?? ""}${fullName(things.get(id))}`, `tag ${tone}`, [14, 22, 35, 56, -50]);
  }
  for (const { id, label, before } of state.changes?.removed ?? []) {
    yield { key: `gone ${id}`, text: `− ${fullName({ id, label })}`, style: "tag removed", at: before, lifts: [20] };
  }
  const parties = gaps.filter(({ tone }) => tone !== "plain").flatMap(({ ends }) => ends);
  for (const thing of parties) yield* name(thing, fullName(thing), "tag", [14, 22, 35, 46]);
  if (!state.showsLabels) return;

  const inView = [...things.values()].filter((thing) => camera.shows(thing.centre));
  const { mover: movers = [], person: people = [] } = Object.groupBy(dimsTheRest ? [] : inView, ({ kind }) => kind);
  for (const thing of movers) yield* name(thing, fullName(thing), "tag", [14, 24, 35]);
  for (const thing of people) if (!isRiding(thing, movers)) yield* name(thing, fullName(thing), "tag", [14, 24, 35]);
  for (const zone of state.overview?.zones ?? []) {
    yield { key: `zone ${zone.name}`, text: zone.name, style: "zone-name", at: middleOf(zone), lifts: [0, -21, -32, 21] };
  }
  const alike = Map.groupBy(inView, (thing) => thing.label);
  const sizePx = ({ size }) => (size.length() || 0.5) * camera.scale;
  const worthNaming = (thing) =>
    thing.kind === "thing" && !(isPage() && thing.shape === "shell") && sizePx(thing) > (alike.get(thing.label).length <= FEW ? VISIBLE_PX : LARGE_PX);
  for (const thing of dimsTheRest ? [] : inView.filter(worthNaming).sort((a, b) => sizePx(b) - sizePx(a))) {
    yield* name(thing, isPage() ? thing.id : thing.label, "quiet", [sizePx(thing) > LARGE_PX && !camera.tilt ? 0 : 11]);
  }
}

const isRiding = (person, movers) => movers.some(({ centre, size }) => centre.distanceTo(person.centre) < size.y / 2);

function middleOf({ geometry }) {
  const [pairs] = linesOf(geometry);
  const corners = geometry.type === "LineString" ? pairs : pairs.slice(1);
  const [x, y] = [0, 1].map((axis) => corners.reduce((sum, pair) => sum + pair[axis], 0) / corners.length);
  return { x, y };
}
