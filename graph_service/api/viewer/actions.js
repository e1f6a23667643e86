// What several parts of the page can do.

import { readWorld } from "./api.js";
import { state, update } from "./state.js";

const MOST_LOCATED = 40;

export function select(id) {
  update({ selected: id, ...(id !== null && { tab: "things" }) });
}

export function goTo(at) {
  update({ at, playing: false, changes: null });
}

export function jumpTo(incident) {
  goTo(incident.worstTime);
  update({ answer: null, focus: { points: [incident.position], closeUp: true } });
}

/** Brings things into view. */
export async function locate(ids, closeUp = false) {
  const { world, at } = state;
  const wanted = ids.slice(0, MOST_LOCATED);
  const read = (id) => readWorld("entity(id: $id) { position { x y z } }", { world, at, id }, "$id: String!");
  const drawn = new Map(state.view?.boxes?.map(([id, , x, y, z]) => [id, { x, y, z }]));
  const centres = await Promise.all(
    wanted.map((id) => drawn.get(id) ?? read(id).then(({ entity }) => entity.position, () => null)),
  );
  const points = centres.filter(Boolean);
  if (points.length && world === state.world) update({ focus: { points, closeUp } });
}

export function reveal(id) {
  select(id);
  locate([id]);
}
