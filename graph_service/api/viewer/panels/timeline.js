// The time slider. Periods with no data are squeezed, so that two scans a month apart are both within reach.

import { html, useEffect, useState } from "../vendor/preact.js";
import { goTo } from "../actions.js";
import { clock, day } from "../format.js";
import { state, update } from "../state.js";

const STEPS = 500;
const SLIVER = 0.04;
const TICK_MS = 250;
const SPEEDS = [1, 4, 16, 64];

export function Timeline() {
  const [speed, setSpeed] = useState(1);
  useEffect(() => {
    const timer = state.playing && setInterval(() => advance(TICK_MS * speed), TICK_MS);
    return () => clearInterval(timer);
  }, [state.playing, speed]);

  const spans = spansOf(state.overview?.timeline);
  if (!spans.length && !state.at) return null;
  const shown = Date.parse(state.at) || spans.at(-1)?.end;
  const percent = (share) => `${share * 100}%`;
  const slide = ({ target: { valueAsNumber: step } }) => goTo(step === STEPS ? null : iso(timeAt(spans, step / STEPS)));
  const play = () => update({ playing: !state.playing, at: state.at ?? iso(spans[0].start), changes: null });
  return html`
    <section class="timeline" aria-label="Time">
      <button class="play" aria-label=${state.playing ? "Pause" : "Play"} disabled=${!spans.length} onClick=${play}>
        <svg viewBox="0 0 12 12"><path d=${state.playing ? "M2 1h3v10H2zM7 1h3v10H7z" : "M3 1l8 5-8 5z"} /></svg>
      </button>
      <select aria-label="Speed" value=${speed} onChange=${({ target }) => setSpeed(Number(target.value))}>
        ${SPEEDS.map((each) => html`<option value=${each}>${each}×</option>`)}
      </select>
      <div class="track">
        <div aria-hidden="true">
          ${spans.map(({ from, to }) => html`<i class="period" style=${{ left: percent(from), width: percent(to - from) }}></i>`)}
          ${state.overview?.newestIncidents.items.map(({ number, worstTime }) => html`
            <i key=${number} class="tick" style=${{ left: percent(shareOf(spans, Date.parse(worstTime))) }}></i>`)}
        </div>
        <input type="range" aria-label="Time shown" aria-valuetext=${shown && `${day(shown)} ${clock(shown)}`} min="0" max=${STEPS}
          value=${state.at ? Math.min(Math.round(shareOf(spans, shown) * STEPS), STEPS - 1) : STEPS}
          disabled=${!spans.length} onInput=${slide} />
      </div>
      ${shown && html`<time datetime=${iso(shown)}><strong>${clock(shown)}</strong><small>${day(shown)}</small></time>`}
      <button class="now ${state.isLive ? "live" : ""}" aria-pressed=${state.at === null} onClick=${() => goTo(null)}>
        ${state.isLive ? "Live" : "Newest"}
      </button>
    </section>`;
}

const iso = (time) => new Date(time).toISOString();

/** Each period's start and end, and the shares of the slider `from` and `to` which it runs. */
function spansOf(timeline) {
  if (!timeline?.periods.length) return [];
  const first = timeline.sessions.find(({ isFirstLayout }) => isFirstLayout);
  const periods = [...(first ? [{ start: first.time, end: first.time }] : []), ...timeline.periods];
  // A Date drops microseconds, and a time just short of a sighting would not show it.
  const times = periods.map(({ start, end }) => ({ start: Date.parse(start) + 1, end: Date.parse(end) + 1 }));
  const sliver = Math.max(times.reduce((sum, { start, end }) => sum + end - start, 0), 1) * SLIVER;
  let reached = -sliver / 3;
  const spans = times.map((span) => {
    const from = reached + sliver / 3;
    reached = from + Math.max(span.end - span.start, sliver);
    return { ...span, from, to: reached };
  });
  return spans.map((span) => ({ ...span, from: span.from / reached, to: span.to / reached }));
}

function timeAt(spans, share) {
  const { start, end, from, to } = spans.findLast((span) => span.from <= share);
  return start + Math.min((share - from) / (to - from), 1) * (end - start);
}

function shareOf(spans, time) {
  const span = spans.findLast(({ start }) => start <= time + 1);
  if (!span) return 0;
  const through = span.end > span.start ? Math.min((time - span.start) / (span.end - span.start), 1) : 1;
  return span.from + through * (span.to - span.from);
}

function advance(milliseconds) {
  const now = Date.parse(state.at);
  const span = spansOf(state.overview?.timeline).find(({ end }) => end > now);
  if (span) update({ at: iso(Math.min(Math.max(now + milliseconds, span.start), span.end)) });
  else goTo(null);
}
