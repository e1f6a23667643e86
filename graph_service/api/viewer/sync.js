// Keeps the state in step with the server. Each read runs again when its inputs change, and one at a time.

import { graphql, Offline, readWorld } from "./api.js";
import { newestTime, state, subscribe, update } from "./state.js";

const POLL_MS = { live: 150, quiet: 1000 };
const LIVE_WITHIN_MS = 3000;
// A source that falls silent makes rules unknown with no write, so the check is read this often regardless.
const BEAT_MS = 3000;
const STALLED_MS = 5000;
const TRAIL_S = 60;

const INCIDENT = "number rule start end worstTime explanation position { x y z } entities { id }";
const OVERVIEW = `
  unit
  bounds { low { x y z } high { x y z } }
  zones { name type geometry zLow zHigh }
  rules { name version since text incidents }
  timeline { periods { start end } sessions { session source time isFirstLayout } }
  newestIncidents { total items { ${INCIDENT} } }`;
const VIEW = `view(within: $window) {
  boxes looks crowding { side tiles }
  marks @include(if: $withMarks) { rules violations unknown shown { rule violated ids gap explanation } }
}`;
const THING = `
  entity(id: $id) {
    id label status position { x y z } size { length width height } yawDeg confidence uncertainty lastSeen attributes
  }
  sessions(entity: $id) { number source }
  incidents(entity: $id, partial: true) { ${INCIDENT} }
  trajectory(id: $id, start: $since) { distance topSpeed waypoints { time position { x y z } } }`;

const underWay = new Set();

export function keepInStep() {
  follow("overview", () => ({}), async ({ world }) => ({ overview: await readWorld(OVERVIEW, { world }) }));
  follow("view", viewWanted, readView);
  follow("thing", () => state.selected && state.view && state.overview && { id: state.selected, at: state.at }, readThing);
  follow("heat", () => state.showsHeat && state.overview && { side: squareSide() }, readHeat);
  if (state.page !== "world") readWorlds().catch(() => {}); // the page's own read reports it
  poll();
}

/** Called after a change of our own, so that it shows at once. */
export async function refresh() {
  if (state.world === null || state.caller === null) await readWorlds();
  const asked = state.world;
  if (asked === null) return;
  const { revision } = await readWorld("revision", { world: asked }).catch((error) => {
    if (error.code !== "NotFound") throw error;
    return { revision: null };
  });
  if (asked !== state.world) return;
  const gone = revision === null && state.revision !== null && { view: null, marks: null, overview: null, draft: null };
  const isNew = state.revision === null;
  update({ revision, ...gone });
  if (isNew) await readWorlds();
}

export async function readWorlds() {
  const { worlds, caller } = await graphql("{ worlds { name entities now } caller { mayWrite worlds } }");
  const newest = worlds.reduce((best, each) => ((each.now ?? "") > (best.now ?? "") ? each : best), worlds[0]);
  update({ ...changed({ worlds, caller }), world: state.world ?? newest?.name ?? null });
}

async function poll() {
  let [changedAt, beatAt, seen] = [-Infinity, performance.now(), {}];
  for (;;) {
    const began = performance.now();
    if (!document.hidden && !state.needsToken && state.page === "world") {
      const stall = setTimeout(() => update({ isStalled: true, isLive: false }), STALLED_MS);
      try {
        await refresh();
        // Only newer data makes a world live: an edited rule or label does not.
        if (seen.world !== state.world) changedAt = -Infinity;
        else if (seen.time && Date.parse(newestTime()) > Date.parse(seen.time)) changedAt = began;
        seen = { world: state.world, time: newestTime() };
        const isBeat = state.offline !== null || began - beatAt > BEAT_MS;
        if (isBeat) beatAt = began;
        update({ offline: null, isLive: began - changedAt < LIVE_WITHIN_MS, beat: state.beat + isBeat });
        await Promise.all(underWay);
      } catch (error) {
        update({ offline: error.message, isLive: false });
      }
      clearTimeout(stall);
      update({ isStalled: false });
    } else update({ isLive: false });
    // Resting for as long as the reads took leaves a busy server at least half its time.
    const took = Math.min(performance.now() - began, BEAT_MS);
    const rest = Math.max(state.isLive ? POLL_MS.live : POLL_MS.quiet, took);
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
}

function follow(name, inputs, read) {
  let [done, work, failedAtBeat] = [null, null, null];
  async function attempt(wanted) {
    try {
      return { ...(await read(wanted)), problems: { ...state.problems, [name]: undefined } };
    } catch (error) {
      if (error instanceof Offline) return { offline: error.message };
      return { problems: { ...state.problems, [name]: error.message } };
    }
  }
  async function run() {
    const own = state.revision !== null && !state.offline && inputs();
    const wanted = own && { world: state.world, revision: state.revision, ...own };
    // A read that failed, as past a rate limit, is tried again at the next beat.
    const isDone = JSON.stringify(wanted) === done && (failedAtBeat ?? state.beat) === state.beat;
    if (underWay.has(work) || isDone) return;
    [done, failedAtBeat] = [JSON.stringify(wanted), null];
    if (!wanted) return;
    underWay.add((work = attempt(wanted)));
    const result = await work;
    underWay.delete(work);
    if (result.problems?.[name]) failedAtBeat = state.beat;
    if (wanted.world === state.world) update(changed(result));
    if (wanted.world !== state.world || result.offline) done = null;
    run();
  }
  subscribe(run);
}

/** Leaves out what reads the same as before, so that nothing is drawn again for it. */
function changed(values) {
  return Object.fromEntries(
    Object.entries(values).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(state[key])),
  );
}

function viewWanted() {
  const beat = state.at === null && state.marks?.rules ? state.beat : 0;
  // The first picture does not wait for the check, which for a past time looks at the whole site.
  return { at: state.at, window: state.window, withMarks: state.view !== null, beat };
}

async function readView(wanted) {
  const { view } = await readWorld(VIEW, wanted, "$window: Window, $withMarks: Boolean!");
  const { marks = null, ...shown } = view;
  return { view: shown, marks: marks && { ...marks, at: wanted.at }, isLarge: state.isLarge || shown.boxes === null };
}

async function readThing(wanted) {
  const label = state.view?.boxes?.find(([id]) => id === wanted.id)?.[1];
  const moves = ["person", "mover"].includes(state.view?.looks[label]?.kind);
  const until = wanted.at ?? newestTime();
  const since = moves && until ? new Date(Date.parse(until) - TRAIL_S * 1000).toISOString() : null;
  const thing = await readWorld(THING, { ...wanted, since }, "$id: String!, $since: DateTime");
  const { nearest = [] } =
    thing.entity.status === "present"
      ? await readWorld("nearest(id: $id, k: 5) { distance entity { id label } }", wanted, "$id: String!")
      : {};
  return { inspected: { ...thing, nearest, trailSeconds: since && TRAIL_S } };
}

function squareSide() {
  const { low, high } = state.overview.bounds ?? { low: { x: 0, y: 0 }, high: { x: 0, y: 0 } };
  return Math.ceil(Math.max(high.x - low.x, high.y - low.y, 1) / 100);
}

async function readHeat(wanted) {
  const { nearMisses } = await readWorld("nearMisses(side: $side) { x y incidents }", wanted, "$side: Float!");
  return { squares: { side: wanted.side, items: nearMisses } };
}
