// What was added, removed and moved between two sessions.

import { html } from "../vendor/preact.js";
import { goTo } from "../actions.js";
import { readWorld } from "../api.js";
import { length, moment, number } from "../format.js";
import { state, update } from "../state.js";
import { Problem, Section, useChange } from "./parts.js";

const CHANGE = "{ id label distance before { x y z } after { x y z } }";
const DIFF = `diff(start: $start, end: $end) { added ${CHANGE} removed ${CHANGE} moved ${CHANGE} }`;
const MOST_LISTED = 200;
const KINDS = { added: "Added", removed: "Removed", moved: "Moved" };

export function Changes() {
  const { attempt, isBusy, error } = useChange();
  const choices = choicesOf(state.overview.timeline);
  if (choices.length < 2) return html`<p class="hint">This world has only one state. Load a later scan to compare the two.</p>`;

  const compare = attempt(async (form) => {
    const { world } = state;
    const [start, end] = [form.start, form.end].map((key) => choices.find((choice) => choice.key === key).time);
    const { diff } = await readWorld(DIFF, { world, start, end }, "$start: DateTime!, $end: DateTime!");
    if (world !== state.world) return;
    const kinds = Object.keys(KINDS);
    const listed = Object.fromEntries(kinds.map((kind) => [kind, diff[kind].slice(0, MOST_LISTED)]));
    goTo(end);
    update({ answer: null, changes: { ...listed, totals: Object.fromEntries(kinds.map((kind) => [kind, diff[kind].length])) } });
  });
  const choice = (name, title, usual) => html`
    <label>${title}
      <select name=${name} key=${choices.length}>
        ${choices.map(({ key, text }) => html`<option key=${key} value=${key} defaultSelected=${key === usual.key}>${text}</option>`)}
      </select>
    </label>`;
  return html`
    <form class="stacked" onSubmit=${compare}>
      ${choice("start", "From", choices.at(-2))}${choice("end", "To", choices.at(-1))}
      <div class="inline">
        <button class="primary">${isBusy ? "Comparing…" : "Compare"}</button>
        ${state.changes && html`<button type="button" onClick=${() => goTo(null)}>Clear</button>`}
      </div>
      <${Problem} message=${error} />
    </form>
    ${state.changes && Object.entries(KINDS).map(([kind, title]) => html`<${Listed} kind=${kind} title=${title} />`)}`;
}

function choicesOf({ periods, sessions }) {
  const ends = sessions.map(({ session, source, time, isFirstLayout }) => {
    return { key: String(session), time, text: `${session}. ${isFirstLayout ? "First layout" : moment(time)} · ${source}` };
  });
  const time = periods[0]?.start;
  const isEarlier = ends.length > 0 && Date.parse(time) < Date.parse(ends[0].time);
  return isEarlier ? [{ key: "start", time, text: `The start, ${moment(time)}` }, ...ends] : ends;
}

function Listed({ kind, title }) {
  const [items, total] = [state.changes[kind], state.changes.totals[kind]];
  const show = ({ before, after }) => update({ focus: { points: [before, after].filter(Boolean), closeUp: true } });
  return html`
    <${Section} title=${title} aside=${html`<small>${total > items.length && `first ${items.length} of `}${number(total)}</small>`}>
      <ul class="rows tight">
        ${items.map((change) => html`
          <li key=${change.id}><button class="row ${kind}" onClick=${() => show(change)}>
            <strong>${change.id} <em>${change.label}</em></strong><small>${change.distance && length(change.distance)}</small>
          </button></li>`)}
      </ul>
    <//>`;
}
