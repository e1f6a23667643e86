// The list of zones, and the form for one that is being drawn.

import { html, useState } from "../vendor/preact.js";
import { graphql } from "../api.js";
import { counted } from "../format.js";
import { mayWrite, state, update } from "../state.js";
import { Problem, Remove, Section, useChange } from "./parts.js";

const ADD = "mutation ($world: String!, $zones: JSON!) { addZones(world: $world, zones: $zones) { name } }";
const REMOVE = "mutation ($world: String!, $name: String!) { removeZone(world: $world, name: $name) }";

export const addZones = (world, zones) => graphql(ADD, { world, zones });

export function Zones() {
  const { zones } = state.overview;
  const { attempt, error } = useChange();
  return html`
    <${Section} title="Zones">
      <${Problem} message=${error} />
      ${zones.map(({ name, type }) => html`
        <div class="inline listed" key=${name}>
          <span>${name} <em>${type}</em></span>
          ${mayWrite() && html`<${Remove} what=${name} onConfirm=${attempt(() => graphql(REMOVE, { world: state.world, name }))} />`}
        </div>`)}
      ${!zones.length && html`<p class="hint">There are none.${mayWrite() && " Press “Draw a zone” over the picture."}</p>`}
    <//>`;
}

export function ZoneForm() {
  const [name, setName] = useState("");
  const { attempt, isBusy, error } = useChange();
  const corners = state.draft;
  const term = (words) => words.trim().toLowerCase().replace(/[\s_-]+/g, " ");
  const known = state.overview.zones.find((zone) => term(zone.name) === term(name));
  const save = attempt(async () => {
    const kept = known && { ...(known.type && { type: known.type }), z: [known.zLow, known.zHigh] };
    await addZones(state.world, [{ name, polygon: corners, ...kept }]);
    update({ draft: null });
  });
  return html`
    <form class="zone-form" aria-label="New zone" onSubmit=${save}>
      <strong>A new zone, with ${counted(corners.length, "corner")}</strong>
      <p class="hint">Click each corner on the floor, or move with the arrows and press Space.</p>
      <input aria-label="Name of the zone" placeholder="Name" required value=${name} onInput=${({ target }) => setName(target.value)} />
      <div class="inline">
        <button class=${known ? "danger" : "primary"} disabled=${corners.length < 3}>
          ${isBusy ? "Saving…" : known ? "Replace it" : "Save"}
        </button>
        <button type="button" disabled=${!corners.length} onClick=${() => update({ draft: corners.slice(0, -1) })}>Undo</button>
        <button type="button" onClick=${() => update({ draft: null })}>Cancel</button>
      </div>
      <${Problem} message=${error?.replace(/^zones, zone 1: /, "")} />
    </form>`;
}
