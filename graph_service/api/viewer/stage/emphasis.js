// Which things stand out and why, and the gaps to draw between them.

import { length } from "../format.js";
import { gapBetween } from "./things.js";

const DRAWN_NEIGHBOURS = 3;
const SAME_GAP = 0.05;

/** `tones` gives each id one of violated, unknown, answer, added or moved. Later ones here win. */
export function emphasisOf({ marks, answer, changes, inspected, selected }, things) {
  const tones = new Map();
  const gaps = new Map();
  const addGap = (ids, tone, text) => {
    if (ids.length === 2 && ids.every((id) => things.has(id))) {
      gaps.set(JSON.stringify(ids.toSorted()), { ends: ids.map((id) => things.get(id)), tone, text });
    }
  };

  if (inspected?.entity.id === selected) {
    for (const { distance, entity } of inspected.nearest.slice(0, DRAWN_NEIGHBOURS)) {
      if (distance > 0) addGap([selected, entity.id], "plain", length(distance));
    }
  }
  for (const { violated, ids, gap } of changes ? [] : (marks?.shown.toReversed() ?? [])) {
    const tone = violated ? "violated" : "unknown";
    if (ids.length) tones.set(ids[0], tone);
    addGap(ids, tone, gap === null ? null : `${length(gap)}${violated ? "" : " ?"}`);
  }
  for (const tone of ["added", "moved"]) for (const { id } of changes?.[tone] ?? []) tones.set(id, tone);

  const beneathAnswer = new Map(tones);
  const lit = new Set(answer?.evidence?.entities);
  for (const id of lit) tones.set(id, "answer");
  for (const { ids, value } of lit.size ? answer.gaps.filter(({ ids }) => ids.every((id) => things.has(id))) : []) {
    // Things may have moved since, or the question may have been about another time.
    const [from, to] = gapBetween(...ids.map((id) => things.get(id)));
    if (Math.abs(from.distanceTo(to) - value) < SAME_GAP) addGap(ids, "answer", length(value));
  }
  return { tones, beneathAnswer, gaps: [...gaps.values()], dimsTheRest: lit.size > 0 || changes !== null };
}
