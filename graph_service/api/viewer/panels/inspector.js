// One thing: what it is, what is near it, and its history.

import { html, useState } from "../vendor/preact.js";
import { goTo, reveal, select } from "../actions.js";
import { graphql } from "../api.js";
import { counted, length, moment, number, unit } from "../format.js";
import { mayWrite, state } from "../state.js";
import { Facts, Incidents, Problem, Section, takeFocus, useChange } from "./parts.js";

const RELABEL = "mutation ($world: String!, $id: String!, $label: String!) { relabel(world: $world, id: $id, label: $label) }";
const MOST_LISTED = 8;

// The button that led here has gone, so the keyboard would otherwise start again from the top of the page.
const takeLostFocus = (element) => void (document.activeElement === document.body && element?.focus());

export function Inspector() {
  const { inspected, selected, problems } = state;
  return html`
    <button class="plain back" ref=${takeLostFocus} onClick=${() => select(null)}>← All things</button>
    <h2>${selected}</h2>
    ${problems.thing
      ? html`<${Problem} message=${problems.thing} />`
      : inspected?.entity.id === selected ? html`<${Details} ...${inspected} />` : html`<p class="hint">Reading…</p>`}`;
}

function Details({ entity, nearest, incidents, ...history }) {
  const { position, size, attributes } = entity;
  const numbers = (values, between) => `${values.map((value) => number(value)).join(between)} ${unit()}`;
  const sides = [size.length, size.width, size.height];
  const stated = (value, text) => (value === null ? null : text(value));
  return html`
    <${Label} id=${entity.id} label=${entity.label} />
    ${entity.status !== "present" && html`<p class="verdict unknown">It is ${entity.status}. This is where it was last seen.</p>`}
    <${Facts} rows=${[
      ["Centre", numbers([position.x, position.y, position.z], ", ")],
      ["Size", sides.some(Boolean) ? numbers(sides, " × ") : "a point"],
      ["Turned", entity.yawDeg ? `${number(entity.yawDeg, 1)}°` : null],
      ["Confidence", stated(entity.confidence, number)],
      ["Uncertainty", stated(entity.uncertainty, length)],
      ["Last seen", entity.lastSeen ? moment(entity.lastSeen) : "in a layout"],
    ]} />
    ${Object.keys(attributes).length > 0 && html`
      <${Section} title="Attributes"><${Facts} rows=${Object.entries(attributes).sort()} /><//>`}
    ${nearest.length > 0 && html`
      <${Section} title="Neighbours" aside=${html`<small>gap between surfaces</small>`}>
        <ul class="rows tight">
          ${nearest.map(({ distance, entity: { id, label } }) => html`
            <li key=${id}><button class="row" onClick=${() => reveal(id)}>
              <strong>${id} <em>${label}</em></strong><small>${distance ? length(distance) : "touching"}</small>
            </button></li>`)}
        </ul>
      <//>`}
    <${History} ...${history} />
    ${incidents.length > 0 && html`
      <${Section} title="Its incidents" aside=${html`<small>${number(incidents.length)}</small>`}>
        <${Incidents} items=${incidents.slice(-MOST_LISTED).reverse()} />
      <//>`}`;
}

function Label({ id, label }) {
  const [isEditing, setEditing] = useState(false);
  const { attempt, error } = useChange();
  const save = attempt(async (form) => {
    await graphql(RELABEL, { world: state.world, id, label: form.label });
    setEditing(false);
  });
  return isEditing
    ? html`
        <form class="inline" onSubmit=${save}>
          <input name="label" aria-label="Label" defaultValue=${label} ref=${takeFocus} required />
          <button class="primary">Save</button>
          <button type="button" onClick=${() => setEditing(false)}>Cancel</button>
        </form>
        <${Problem} message=${error} />`
    : html`<p class="inline what"><span>${label}</span>
        ${mayWrite() && html`<button class="plain" ref=${takeLostFocus} onClick=${() => setEditing(true)}>Correct the label</button>`}</p>`;
}

function History({ sessions, trajectory: { waypoints, distance, topSpeed }, trailSeconds }) {
  const places = waypoints.filter((each, index) => JSON.stringify(each.position) !== JSON.stringify(waypoints[index - 1]?.position));
  return html`
    <${Section} title="History">
      <${Facts} rows=${[
        ["Seen by", [...new Set(sessions.map(({ source }) => source))].slice(-MOST_LISTED).join(", ")],
        [`Last ${trailSeconds} s`, trailSeconds && `${length(distance)} in ${counted(waypoints.length, "sighting")}`],
        ["Top speed", trailSeconds && topSpeed !== null ? `${length(topSpeed)}/s` : null],
      ]} />
      ${!trailSeconds && places.length > 1 && html`
        <ul class="rows tight">
          ${places.slice(-MOST_LISTED).reverse().map(({ time, position: { x, y } }) => html`
            <li><button class="row" disabled=${!time} onClick=${() => goTo(time)}>
              <strong>${time ? moment(time) : "First layout"}</strong><small>at ${number(x)}, ${number(y)}</small>
            </button></li>`)}
        </ul>`}
    <//>`;
}
