// Each attempt's score against the time at which it ended, and the best so far.

import { html } from "../vendor/preact.js";
import { duration, roundStep, score } from "../format.js";

const [WIDTH, HEIGHT] = [380, 200];
const PLOT = { left: 56, right: WIDTH - 16, top: 12, bottom: HEIGHT - 42 };
const FAILED_Y = HEIGHT - 28;

export function Chart({ run, chosen, choose }) {
  const ended = run.attempts
    .filter((attempt) => attempt.ended)
    .map((attempt) => ({ attempt, seconds: (Date.parse(attempt.ended) - Date.parse(run.started)) / 1000 }))
    .sort((a, b) => a.seconds - b.seconds);
  const scored = ended.filter(({ attempt }) => attempt.score !== null);
  if (!scored.length) return html`<p class="hint">No attempt has a score.</p>`;

  const scores = scored.map(({ attempt }) => attempt.score);
  const step = roundStep((Math.max(...scores) - Math.min(...scores) || Math.abs(scores[0]) / 10 || 1) / 2);
  const [low, high] = [Math.floor(Math.min(...scores) / step - 0.05), Math.ceil(Math.max(...scores) / step + 0.05)];
  const levels = Array.from({ length: high - low + 1 }, (_, index) => (low + index) * step);
  const longest = Math.max(run.seconds ?? 0, ended.at(-1).seconds, 0.1);
  const x = (seconds) => PLOT.left + ((PLOT.right - PLOT.left) * seconds) / longest;
  const y = (value) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * (value / step - low)) / (high - low);
  const bestOf = (count) => (run.higherIsBetter ? Math.max : Math.min)(...scores.slice(0, count));
  const best = scored.map(({ seconds }, index) => `H${x(seconds)}V${y(bestOf(index + 1))}`).join("");

  return html`
    <svg class="chart" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="The best score is ${score(bestOf(scores.length))}">
      ${levels.map((level) => html`
        <path class="level" d="M${PLOT.left} ${y(level)}H${PLOT.right}" />
        <text x=${PLOT.left - 8} y=${y(level) + 3.5} text-anchor="end">${Number(level.toPrecision(8))}</text>`)}
      ${[0, 0.5, 1].map((share, index) => html`
        <text x=${x(share * longest)} y=${HEIGHT - 4} text-anchor=${["start", "middle", "end"][index]}>${duration(share * longest)}</text>`)}
      ${ended.length > scored.length && html`<text x=${PLOT.left - 8} y=${FAILED_Y + 3.5} text-anchor="end">failed</text>`}
      <path class="best" d="M${x(scored[0].seconds)} ${y(scores[0])}${best}H${PLOT.right}" />
      ${ended.map(({ attempt, seconds }) => html`
        <circle class=${attempt.score === null ? "failed" : "scored"} cx=${x(seconds)} r=${attempt === chosen ? 6 : 4}
          cy=${attempt.score === null ? FAILED_Y : y(attempt.score)} onClick=${() => choose(attempt.id)}>
          <title>${attempt.number}. ${attempt.strategy}</title>
        </circle>`)}
    </svg>`;
}
