// Glides things from where they are drawn to where they have just been seen.

const LONGEST_MS = 700;
const FURTHEST = 4;

export class Motion {
  things = new Map();
  #glides = [];
  #began = 0;
  #lasts = 0;

  /** `isNextFrame` is false for a jump in time, across which nothing may seem to travel. */
  show(things, isNextFrame) {
    const now = performance.now();
    const glides = isNextFrame && !matchMedia("(prefers-reduced-motion)").matches;
    this.#lasts = Math.min(now - this.#began, LONGEST_MS);
    this.#began = now;
    this.#glides = [...(glides ? things.values() : [])].flatMap((thing) => {
      const from = this.things.get(thing.id);
      const way = from?.centre.distanceTo(thing.centre);
      if (!(way > 0 && way < FURTHEST)) return [];
      return [{ thing, from, to: { centre: thing.centre.clone(), rotation: thing.rotation.clone() } }];
    });
    this.things = things;
  }

  get isMoving() {
    return this.#glides.length > 0;
  }

  advance() {
    const share = Math.min((performance.now() - this.#began) / this.#lasts, 1);
    for (const { thing, from, to } of this.#glides) {
      thing.centre.lerpVectors(from.centre, to.centre, share);
      thing.rotation.slerpQuaternions(from.rotation, to.rotation, share);
    }
    if (share === 1) this.#glides = [];
  }
}
