// The picture of a world: its layers, its camera, and when to draw. Nothing is drawn unless something has changed.

import { html, render } from "../vendor/preact.js";
import { select } from "../actions.js";
import { isPage, length, roundStep } from "../format.js";
import { state, update } from "../state.js";
import { Camera } from "./camera.js";
import { emphasisOf } from "./emphasis.js";
import { Floor } from "./floor.js";
import { listen } from "./gestures.js";
import { Labels } from "./labels.js";
import { Marks } from "./marks.js";
import { Motion } from "./motion.js";
import { linesOf } from "./paths.js";
import { Solids } from "./solids.js";
import { isCutAway, thingsOf } from "./things.js";

const DRAWN = [
  "world", "view", "marks", "answer", "changes", "selected", "inspected", "overview", "squares", "showsHeat",
  "showsLabels", "draft", "isPlan", "focus",
];
const SETTLE_MS = 120;
const SPARE = 0.12;
const CLOSE_UP_SCALE = 56;
const LEGIBLE_SCALE = 8;
const NEAR_PX = 9;

export class Picture {
  #camera = new Camera();
  #motion = new Motion();
  #drawn = {};
  #isFitted = true; // the user has not moved the camera, so it follows the world's bounds
  #fittedTo = null;
  #pointer = null;
  #frame = null;
  #timer = null;

  constructor(element) {
    const [floor, canvas, marks, labels, scale] = element.children;
    this.layers = { element, floor, marks, labels, scale };
    this.solids = new Solids(canvas);
    this.sizes = new ResizeObserver(() => this.#measure());
    this.sizes.observe(element);
    listen(element, this.#camera, {
      moved: () => this.#userMoved(),
      fit: () => queueMicrotask(() => this.fit()),
      clicked: (x, y) => (state.draft ? update({ draft: [...state.draft, this.#snap(x, y)] }) : select(this.#pick(x, y))),
      hovered: (x, y) => this.#point(state.draft && this.#snap(x, y)),
      left: () => this.#point(null),
    });
  }

  dispose() {
    this.sizes.disconnect();
    this.solids.dispose();
    cancelAnimationFrame(this.#frame);
    clearTimeout(this.#timer);
  }

  /** Takes in whatever has changed in the state. */
  follow() {
    const changed = new Set(DRAWN.filter((key) => state[key] !== this.#drawn[key]));
    if (!changed.size) return;
    this.#drawn = { ...state };
    if (changed.has("world")) [this.#isFitted, this.#fittedTo] = [true, null];
    if (changed.has("view")) this.#motion.show(thingsOf(state.view), state.playing || (state.isLive && !state.at));
    const isTurned = changed.has("isPlan") || this.#camera.isFromBelow !== isPage();
    if (isTurned) this.#camera.setPlan(state.isPlan, isPage());
    if (this.#isFitted && (isTurned || this.#isOutgrown())) this.fit();
    if (changed.has("focus") && state.focus) this.#bringIntoView(state.focus);
    this.#cameraMoved();
  }

  fit() {
    const { bounds, zones = [] } = state.overview ?? {};
    const { low, high } = bounds ?? { low: { x: 0, y: 0, z: 0 }, high: { x: 10, y: 10, z: 0 } };
    // Zones lie at 0. Without them, the floor is under the lowest thing, as a scanned room's is.
    this.#camera.target.z = zones.length && low.z <= 0 ? 0 : low.z;
    const ends = [low, high];
    const corners = ends.flatMap(({ x }) => ends.flatMap(({ y }) => ends.map(({ z }) => ({ x, y, z }))));
    const zoned = zones.flatMap(({ geometry }) => linesOf(geometry)[0]).slice(0, 10_000).map(([x, y]) => ({ x, y }));
    this.#camera.frame([...corners, ...zoned], 140);
    [this.#isFitted, this.#fittedTo] = [true, bounds ?? null];
    this.#cameraMoved();
  }

  zoom(factor) {
    this.#camera.zoom(factor);
    this.#userMoved();
  }

  #measure() {
    const [width, height] = [this.layers.element.clientWidth || 1, this.layers.element.clientHeight || 1];
    if (width === this.#camera.width && height === this.#camera.height) return;
    Object.assign(this.#camera, { width, height });
    if (this.#isFitted) this.fit();
    this.#cameraMoved();
  }

  #isOutgrown() {
    const { bounds } = state.overview ?? {};
    if (!bounds || !this.#fittedTo) return Boolean(state.overview);
    return ![bounds.low, bounds.high].every(({ x, y }) => this.#camera.shows({ x, y }));
  }

  #bringIntoView({ points, closeUp }) {
    const camera = this.#camera;
    // A web page's pixels are no metres, and are never too small to make out.
    const isTooSmall = !isPage() && camera.scale < (closeUp ? CLOSE_UP_SCALE : LEGIBLE_SCALE);
    if (!isTooSmall && points.every((point) => camera.shows(point, 30))) return;
    const around = points.flatMap((point) => [-1, 1].map((by) => ({ ...point, x: point.x + by, y: point.y + by })));
    camera.frame(around, isTooSmall ? CLOSE_UP_SCALE : camera.scale);
    this.#isFitted = false;
  }

  #userMoved() {
    this.#isFitted = false;
    this.#cameraMoved();
  }

  #cameraMoved() {
    this.#frame ??= requestAnimationFrame(() => this.#draw());
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#askForWindow(), SETTLE_MS);
  }

  #askForWindow() {
    const { bounds } = state.overview ?? {};
    if (!state.isLarge || !bounds) return;
    const tallest = bounds.high.z - this.#camera.target.z;
    const [seen, fetched] = [this.#camera.window(tallest), state.window];
    const isCovered =
      fetched && seen.west >= fetched.west && seen.east <= fetched.east && seen.south >= fetched.south && seen.north <= fetched.north;
    if (this.#isFitted) update({ window: null });
    else if (!isCovered || (state.view?.crowding && seen.east - seen.west < (fetched.east - fetched.west) * 0.7)) {
      update({ window: this.#camera.window(tallest, SPARE) });
    }
  }

  #draw() {
    this.#measure();
    this.#frame = null;
    if (!state.overview && state.view) return;
    this.#motion.advance();
    const [camera, { things }, { element, floor, marks, labels, scale }] = [this.#camera, this.#motion, this.layers];
    const shared = { camera, things, emphasis: emphasisOf(state, things) };
    const bounds = state.overview?.bounds;
    const solid = [...things.values()].filter((thing) => !(bounds && isCutAway(thing, bounds, camera.ahead)));
    this.solids.arrange(solid, shared.emphasis, camera);
    this.solids.draw(camera);
    render(html`<${Floor} ...${shared} />`, floor);
    render(html`<${Marks} ...${shared} pointer=${this.#pointer} />`, marks);
    render(html`<${Labels} ...${shared} />`, labels);
    const step = roundStep(110 / camera.scale);
    render(bounds && html`<span style=${{ width: `${step * camera.scale}px` }}>${length(step)}</span>`, scale);
    element.dataset.drawn = !state.view ? "nothing" : state.view.crowding ? "crowding" : things.size;
    if (this.#motion.isMoving) this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #point(pointer) {
    if (pointer || this.#pointer) this.#frame ??= requestAnimationFrame(() => this.#draw());
    this.#pointer = pointer;
  }

  #snap(x, y) {
    const step = roundStep(8 / this.#camera.scale);
    const { x: east, y: north } = this.#camera.onFloor(x, y);
    return [east, north].map((value) => Number((Math.round(value / step) * step).toFixed(4)));
  }

  /** Something too small to hit is taken when the click is near it. */
  #pick(x, y) {
    const hit = this.solids.pick(this.#camera, x, y);
    if (hit && hit.shape !== "shell") return hit.id;
    const away = ({ centre }) => Math.hypot(...this.#camera.project(centre).map((at, axis) => at - [x, y][axis]));
    const near = [...this.#motion.things.values()].filter((thing) => thing.shape !== "shell" && away(thing) < NEAR_PX);
    return (near.sort((a, b) => away(a) - away(b))[0] ?? hit)?.id ?? null;
  }
}
