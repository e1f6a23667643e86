// Small pieces that several panels share.

import { html, useState } from "../vendor/preact.js";
import { jumpTo } from "../actions.js";
import { duration, moment } from "../format.js";
import { state } from "../state.js";
import { refresh } from "../sync.js";

/** Runs a change to the world, and holds whether it is under way and why it failed. */
export function useChange() {
  const [{ isBusy, error }, setProgress] = useState({ isBusy: false, error: null });
  const attempt = (work) => async (event) => {
    event?.preventDefault();
    if (isBusy) return;
    setProgress({ isBusy: true, error: null });
    try {
      await work(event?.target instanceof HTMLFormElement ? Object.fromEntries(new FormData(event.target)) : {});
      await refresh();
      setProgress({ isBusy: false, error: null });
    } catch (failure) {
      setProgress({ isBusy: false, error: failure.message });
    }
  };
  return { attempt, isBusy, error };
}

/** As a `ref`, it gives an element the keyboard when it appears. */
export const takeFocus = (element) => void element?.focus();

export const Problem = ({ message }) => message && html`<p class="error" role="alert">${message}</p>`;

export const Section = ({ title, aside, children }) => html`
  <section aria-label=${title}><header><h3>${title}</h3>${aside}</header>${children}</section>`;

export const Facts = ({ rows }) => html`
  <dl>${rows.filter(([, value]) => value != null).map(([name, value]) => html`<dt>${name}</dt><dd>${String(value)}</dd>`)}</dl>`;

/** Removes on the second press. */
export function Remove({ what, onConfirm }) {
  const [isArmed, arm] = useState(false);
  return html`
    <button type="button" class=${isArmed ? "danger" : "plain"} aria-label="${isArmed ? "Really remove" : "Remove"} ${what}"
      onBlur=${() => arm(false)} onClick=${isArmed ? onConfirm : () => arm(true)}>
      ${isArmed ? "Really remove" : "Remove"}
    </button>`;
}

export const Incidents = ({ items }) => html`
  <ul class="rows">
    ${items.map((incident) => {
      const { number, rule, start, end, explanation, worstTime } = incident;
      const seconds = (Date.parse(end) - Date.parse(start)) / 1000;
      return html`<li key=${number}>
        <button class="row" aria-current=${state.at === worstTime} onClick=${() => jumpTo(incident)}>
          <strong>${rule}</strong>
          <small>${moment(start)} · ${end === null ? html`<b class="open">open</b>` : duration(seconds)}</small>
          <span>${explanation}</span>
        </button>
      </li>`;
    })}
  </ul>`;
