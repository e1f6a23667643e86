// A parallel projection, so that a length reads the same anywhere in the picture. Untilted, it is the plan.

import { OrthographicCamera, Vector3 } from "../vendor/three.js";

const SLANT = { turn: -0.42, tilt: 0.86 };
const STEEPEST = 1.4;
const MARGIN = { x: 44, y: 64 };
const SCALES = [1e-5, 5000];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  target = new Vector3();
  scale = 20; // pixels for each unit of length
  width = 1;
  height = 1;
  #lens = new OrthographicCamera();

  constructor() {
    this.setPlan(false);
  }

  /** A web page is flat and its y runs down, which is a plan seen from below. */
  setPlan(isPlan, isPage = false) {
    this.isFromBelow = isPage;
    this.#aim(isPlan || isPage ? { turn: 0, tilt: 0 } : SLANT);
  }

  orbit(dx, dy) {
    this.#aim({ turn: this.turn - dx / 200, tilt: clamp(this.tilt - dy / 200, 0.05, STEEPEST) });
  }

  pan(dx, dy) {
    this.target.copy(this.onFloor(this.width / 2 - dx, this.height / 2 - dy));
  }

  /** What lies under the pixel stays under it. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const before = this.onFloor(x, y);
    this.scale = clamp(this.scale * factor, ...SCALES);
    this.target.add(before.sub(this.onFloor(x, y)));
  }

  /** Shows all the points, as large as `largestScale` allows. */
  frame(points, largestScale = 400) {
    const seen = points.map((point) => this.project(point));
    const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
      [Math.min, Math.max].map((end) => end(...seen.map((each) => each[axis]))),
    );
    this.target.copy(this.onFloor((left + right) / 2, (top + bottom) / 2));
    const room = [this.width - 2 * MARGIN.x, this.height - 2 * MARGIN.y].map((side) => Math.max(side, 100));
    const factor = Math.min(room[0] / (right - left), room[1] / (bottom - top));
    this.scale = clamp(Math.min(this.scale * factor, largestScale), ...SCALES);
  }

  project({ x, y, z = this.target.z }) {
    const offset = new Vector3(x, y, z).sub(this.target).multiplyScalar(this.scale);
    return [this.width / 2 + offset.dot(this.right), this.height / 2 - offset.dot(this.up)];
  }

  shows(point, inset = 0) {
    const [x, y] = this.project(point);
    return x > inset && x < this.width - inset && y > inset && y < this.height - inset;
  }

  onFloor(x, y) {
    return this.target
      .clone()
      .addScaledVector(this.right, (x - this.width / 2) / this.scale)
      .addScaledVector(this.ahead, (this.height / 2 - y) / this.scale / Math.cos(this.tilt));
  }

  /** The part of the floor plan from which something up to `tallest` high can show, with `spare` of it around. */
  window(tallest, spare = 0) {
    const [dx, dy] = [this.width * spare, this.height * spare];
    const bottom = this.height + dy + tallest * this.scale * Math.sin(this.tilt);
    const corners = [-dx, this.width + dx].flatMap((x) => [-dy, bottom].map((y) => this.onFloor(x, y)));
    const [xs, ys] = ["x", "y"].map((axis) => corners.map((corner) => corner[axis]));
    return { west: Math.min(...xs), south: Math.min(...ys), east: Math.max(...xs), north: Math.max(...ys) };
  }

  /** The same view for three.js, deep enough for things of size `depth`. */
  lens(depth) {
    const [across, high] = [this.width / this.scale / 2, this.height / this.scale / 2];
    const distance = high * Math.tan(this.tilt) + 2 * depth + 10;
    const lens = Object.assign(this.#lens, { left: -across, right: across, top: high, bottom: -high });
    Object.assign(lens, { near: 0, far: 2 * distance });
    lens.up.copy(this.up);
    lens.position.crossVectors(this.right, this.up).multiplyScalar(distance).add(this.target);
    lens.lookAt(this.target);
    lens.updateProjectionMatrix();
    lens.updateMatrixWorld();
    return lens;
  }

  #aim({ turn, tilt }) {
    Object.assign(this, { turn, tilt });
    this.right = new Vector3(Math.cos(turn), Math.sin(turn), 0);
    this.ahead = new Vector3(-Math.sin(turn), Math.cos(turn), 0).multiplyScalar(this.isFromBelow ? -1 : 1);
    this.up = this.ahead.clone().multiplyScalar(Math.cos(tilt)).setZ(Math.sin(tilt));
  }
}
