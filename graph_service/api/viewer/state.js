// All that the page shows. A value is replaced and never changed in place, so that a change can be told by identity.

const OF_A_WORLD = {
  tab: null, // until one is chosen, it depends on whether there are rules
  at: null, // the time shown, as the server wrote it; null for the newest
  playing: false,
  revision: null,
  isLive: false,
  overview: null, // bounds, zones, rules, timeline and incidents
  view: null, // boxes and their looks, or else crowding
  marks: null, // violations and unknowns
  isLarge: false, // too many things to fetch whole
  window: null,
  selected: null,
  inspected: null,
  answer: null,
  changes: null,
  squares: null,
  draft: null, // the corners of a zone that is being drawn
  focus: null, // points that the camera is asked to show
  problems: {}, // why a read failed, by its name
};

export const state = {
  page: "world",
  needsToken: false,
  caller: null, // what the token allows
  run: null,
  worlds: null,
  world: null,
  isPlan: false,
  showsLabels: true,
  showsHeat: false,
  files: null, // dropped, and waiting to be loaded
  offline: null,
  isStalled: false, // the service is reached, but has long kept us waiting
  beat: 0,
  ...OF_A_WORLD,
};

const listeners = [];
let isDue = false;

export function subscribe(listener) {
  listeners.push(listener);
}

export function update(changes) {
  if (Object.entries(changes).every(([key, value]) => state[key] === value)) return;
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const listener of listeners) listener();
  });
}

export const mayWrite = () => state.caller?.mayWrite === true;

export const shownTab = () => state.tab ?? (state.overview?.rules.length === 0 ? "things" : "safety");

/** The last time that has data, as the server wrote it. */
export const newestTime = () => state.overview?.timeline.periods.at(-1)?.end ?? null;

export function openWorld(world) {
  update({ ...OF_A_WORLD, world, page: "world" });
}
