// The boxes in view as things to draw, and their geometry. Measurements come from the server, never from here.

import { Quaternion, Vector3 } from "../vendor/three.js";

export const PERSON_HEIGHT = 1.7;

const POSSIBLE_HOLDERS = 300;
const THICKEST_WALL = 0.6;
const SIGNS = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [1, 2, 4].map((bit) => (bits & bit ? 0.5 : -0.5)));

/** By id. `shape` is "box", "shell" (drawn see-through), "figure" (a person with no size) or "dot". */
export function thingsOf(view) {
  const things = (view?.boxes ?? []).map(([id, label, x, y, z, length, width, height, qw, qx, qy, qz]) => {
    const { kind, colour } = view.looks[label];
    const hasSize = length + width + height > 0;
    const shape = !hasSize ? (kind === "person" ? "figure" : "dot") : kind === "structure" ? "shell" : "box";
    const pose = { centre: new Vector3(x, y, z), rotation: new Quaternion(qx, qy, qz, qw) };
    return { id, label, kind, colour, shape, size: new Vector3(length, width, height), ...pose };
  });
  const still = things.filter(({ kind }) => kind === "thing");
  const largest = still.filter(({ shape }) => shape === "box").sort((a, b) => b.size.length() - a.size.length());
  for (const holder of largest.slice(0, POSSIBLE_HOLDERS)) {
    if (still.some((other) => hides(holder, other))) holder.shape = "shell";
  }
  return new Map(things.map((thing) => [thing.id, thing]));
}

function hides(holder, other) {
  const reach = holder.size.lengthSq();
  if (other.size.lengthSq() * 1.1 >= reach || holder.centre.distanceToSquared(other.centre) > reach / 4) return false;
  const holds = (point) => nearestIn(holder, point).distanceToSquared(point) < 1e-6;
  return holds(other.centre) && cornersOf(other).every(holds);
}

export const isWall = ({ kind, size }) => kind === "structure" && Math.min(size.x, size.y) < THICKEST_WALL && size.z > 1;

/** An outer wall on the camera's side, of which only the footprint is drawn, as in a doll's house. */
export function isCutAway(thing, { low, high }, ahead) {
  if (!isWall(thing)) return false;
  const outward = (thing.size.x < thing.size.y ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0)).applyQuaternion(thing.rotation);
  const { x, y } = thing.centre.clone().addScaledVector(outward, outward.dot(ahead) > 0 ? -1 : 1);
  return x < low.x || x > high.x || y < low.y || y > high.y;
}

/** Bit 0 of a corner's index is its side along the box's length, bit 1 along its width, and bit 2 its height. */
export function cornersOf({ centre, size, rotation }) {
  return SIGNS.map((signs) => new Vector3(...signs).multiply(size).applyQuaternion(rotation).add(centre));
}

export function topOf(thing) {
  const z = thing.shape === "figure" ? thing.centre.z + PERSON_HEIGHT : Math.max(...cornersOf(thing).map((at) => at.z));
  return thing.centre.clone().setZ(z);
}

/** The two ends of the gap, found by stepping from each box to the other. */
export function gapBetween(one, other) {
  const [small, large] = one.size.lengthSq() <= other.size.lengthSq() ? [one, other] : [other, one];
  let [from, to] = [small.centre, null];
  for (let step = 0; step < 40; step++) {
    to = nearestIn(large, from);
    from = nearestIn(small, to);
  }
  return [from, to];
}

function nearestIn({ centre, size, rotation }, point) {
  const half = size.clone().multiplyScalar(0.5);
  const local = point.clone().sub(centre).applyQuaternion(rotation.clone().invert());
  return local.clamp(half.clone().negate(), half).applyQuaternion(rotation).add(centre);
}

/** The convex outline of points in the plane. */
export function hullOf(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]) > 0;
  return [sorted, sorted.toReversed()].flatMap((side) => {
    const kept = [];
    for (const point of side) {
      while (kept.length > 1 && !turnsLeft(kept.at(-2), kept.at(-1), point)) kept.pop();
      kept.push(point);
    }
    return kept.slice(0, -1);
  });
}
