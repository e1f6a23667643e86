// Draws the things themselves with three.js, on a clear canvas between the floor and the marks.

import * as three from "../vendor/three.js";
import { cornersOf, PERSON_HEIGHT } from "./things.js";

const EDGES = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((from) => [1, 2, 4].flatMap((bit) => (from & bit ? [] : [from, from | bit])));
const UPRIGHT = new three.Quaternion();
const PAPER = new three.Color("#f4f6f9");
const THINNEST = new three.Vector3(0.01, 0.01, 0.01);
const SMALLEST_PX = { figure: 4.5, dot: 3.5 };

export class Solids {
  #scene = new three.Scene();
  #group = new three.Group();
  #sky = new three.HemisphereLight("#ffffff", "#aab2c0", 2.3);
  #sun = new three.DirectionalLight("#ffffff", 1.15);
  #renderer;
  #tones;
  #batches = {
    box: new Batch(new three.BoxGeometry(), { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 }),
    shell: new Batch(new three.BoxGeometry(), { transparent: true, opacity: 0.09, depthWrite: false }),
    body: new Batch(new three.CylinderGeometry(0.55, 1, 1, 16).rotateX(Math.PI / 2)),
    ball: new Batch(new three.SphereGeometry(1, 14, 10)),
  };
  #edges = new three.LineSegments(
    new three.BufferGeometry(),
    new three.LineBasicMaterial({ vertexColors: true, transparent: true, opacity: 0.55 }),
  );
  depth = 1;

  constructor(canvas) {
    this.#renderer = new three.WebGLRenderer({ canvas, alpha: true, antialias: true });
    const style = getComputedStyle(canvas);
    this.#tones = (tone) => style.getPropertyValue(`--${tone}`).trim();
    this.#edges.frustumCulled = false;
    this.#scene.add(this.#sky, this.#sun, this.#group.add(this.#edges));
  }

  arrange(things, { tones, dimsTheRest }, camera) {
    // The graphics card has 32-bit numbers, so all is placed from a point nearby and not from a map's origin.
    const origin = this.#group.position.copy(camera.target);
    const placed = { box: [], shell: [], body: [], ball: [] };
    const [ends, inks] = [[], []];
    this.depth = 1;
    for (const thing of things) {
      const tone = tones.get(thing.id);
      const colour = new three.Color(tone ? this.#tones(tone) : thing.colour);
      if (dimsTheRest && !tone) colour.lerp(PAPER, 0.5);
      const at = thing.centre.clone().sub(origin);
      const place = (batch, centre, rotation, size) => placed[batch].push({ thing, colour, centre, rotation, size });
      const ball = (centre, radius) => place("ball", centre, UPRIGHT, new three.Vector3().setScalar(radius));
      this.depth = Math.max(this.depth, thing.size.length() + Math.abs(at.z));
      if (thing.shape === "figure") {
        const radius = Math.max(0.3, SMALLEST_PX.figure / camera.scale);
        place("body", at.clone().setZ(at.z + 0.64), UPRIGHT, new three.Vector3(radius, radius, 1.28));
        ball(at.clone().setZ(at.z + PERSON_HEIGHT - 0.2), radius * 0.72);
      } else if (thing.shape === "dot") {
        ball(at, Math.max(0.05, SMALLEST_PX.dot / camera.scale));
      } else {
        const size = thing.size.clone().max(THINNEST);
        place(thing.shape, at, thing.rotation, size);
        const corners = cornersOf({ centre: at, size, rotation: thing.rotation });
        const ink = colour.clone().multiplyScalar(thing.shape === "shell" ? 1 : 0.4);
        for (const corner of EDGES) {
          ends.push(corners[corner].x, corners[corner].y, corners[corner].z);
          inks.push(ink.r, ink.g, ink.b);
        }
      }
    }
    for (const [name, batch] of Object.entries(this.#batches)) batch.fill(this.#group, placed[name]);
    this.#edges.geometry.dispose();
    this.#edges.geometry = new three.BufferGeometry()
      .setAttribute("position", new three.BufferAttribute(new Float32Array(ends), 3))
      .setAttribute("color", new three.BufferAttribute(new Float32Array(inks), 3));
  }

  draw(camera) {
    const size = this.#renderer.getSize(new three.Vector2());
    if (size.x !== camera.width || size.y !== camera.height || this.#renderer.getPixelRatio() !== devicePixelRatio) {
      this.#renderer.setDrawingBufferSize(camera.width, camera.height, devicePixelRatio);
    }
    const above = camera.isFromBelow ? -1 : 1;
    this.#sky.position.set(0, 0, above);
    this.#sun.position.set(0.25, -0.75, above);
    this.#renderer.render(this.#scene, camera.lens(this.depth));
  }

  /** The solid thing under a pixel; or else the smallest see-through one. */
  pick(camera, x, y) {
    const ray = new three.Raycaster();
    ray.setFromCamera(new three.Vector2((2 * x) / camera.width - 1, 1 - (2 * y) / camera.height), camera.lens(this.depth));
    const { shell, ...solid } = this.#batches;
    const [nearest] = Object.values(solid).flatMap((batch) => batch.hits(ray)).sort((a, b) => a.distance - b.distance);
    const [smallest] = shell.hits(ray).sort((a, b) => a.thing.size.length() - b.thing.size.length());
    return (nearest ?? smallest)?.thing ?? null;
  }

  dispose() {
    this.#renderer.dispose();
  }
}

/** Many copies of one shape, drawn in one call. */
class Batch {
  #mesh = null;
  #items = [];

  constructor(geometry, material = {}) {
    Object.assign(this, { geometry, material: new three.MeshLambertMaterial(material) });
  }

  fill(group, items) {
    if (items.length > (this.#mesh?.instanceMatrix.count ?? 0)) {
      this.#mesh?.removeFromParent().dispose();
      this.#mesh = new three.InstancedMesh(this.geometry, this.material, items.length * 2);
      this.#mesh.frustumCulled = false;
      group.add(this.#mesh);
    }
    this.#items = items;
    if (!this.#mesh) return;
    const matrix = new three.Matrix4();
    items.forEach(({ centre, rotation, size, colour }, index) => {
      this.#mesh.setMatrixAt(index, matrix.compose(centre, rotation, size));
      this.#mesh.setColorAt(index, colour);
    });
    Object.assign(this.#mesh, { count: items.length, boundingSphere: null });
    this.#mesh.instanceMatrix.needsUpdate = this.#mesh.instanceColor.needsUpdate = true;
  }

  hits(ray) {
    const found = this.#items.length ? ray.intersectObject(this.#mesh) : [];
    return found.map(({ distance, instanceId }) => ({ distance, thing: this.#items[instanceId].thing }));
  }
}
