// The picture, with the tools and notes that float over it.

import { html, useEffect, useRef, useState } from "../vendor/preact.js";
import { select } from "../actions.js";
import { counted, isPage } from "../format.js";
import { ChooseFiles } from "../panels/loading.js";
import { mayWrite, state, update } from "../state.js";
import { Picture } from "./picture.js";

const KEYS = "Arrows move, and with Shift turn. Plus and minus zoom, 0 shows all, and Space clicks the centre.";
const LAYERS = html`
  <svg class="floor" aria-hidden="true"></svg><canvas></canvas><svg class="marks" aria-hidden="true"></svg>
  <div class="labels"></div><div class="scale"></div>`;

export function Stage() {
  const [element, picture] = [useRef(null), useRef(null)];
  const [failure, setFailure] = useState(null);
  useEffect(() => {
    try {
      picture.current = new Picture(element.current);
      picture.current.follow();
    } catch (error) {
      setFailure(`The picture needs WebGL, which this browser refused. ${error.message}`);
    }
    return () => picture.current?.dispose();
  }, []);
  picture.current?.follow();

  const escape = ({ key }) => key === "Escape" && (state.draft ? update({ draft: null }) : select(null));
  const drawZone = () => {
    update({ draft: state.draft ? null : [] });
    element.current.focus();
  };
  const problem = failure ?? state.problems.view ?? state.problems.overview ?? (state.showsHeat && state.problems.heat);
  const hasThings = Boolean(state.overview?.bounds || state.overview?.zones.length);
  return html`
    <section class="stage" onKeyDown=${escape}>
      <div class="picture ${state.draft ? "drawing" : ""} ${problem ? "stale" : ""}" ref=${element} tabindex="0"
        role="application" aria-label="The world. ${KEYS}">${LAYERS}</div>
      <div class="tools" hidden=${!hasThings}>
        <div class="segments" hidden=${isPage()}>
          <button aria-pressed=${!state.isPlan} onClick=${() => update({ isPlan: false })}>3D</button>
          <button aria-pressed=${state.isPlan} onClick=${() => update({ isPlan: true })}>Plan</button>
        </div>
        <div class="segments">
          <button aria-pressed=${state.showsLabels} onClick=${() => update({ showsLabels: !state.showsLabels })}>Labels</button>
          <button aria-pressed=${state.showsHeat} onClick=${() => update({ showsHeat: !state.showsHeat })}>Near misses</button>
        </div>
        <div class="segments" hidden=${!mayWrite()}><button aria-pressed=${state.draft !== null} onClick=${drawZone}>Draw a zone</button></div>
      </div>
      <div class="zoom segments" hidden=${!hasThings}>
        <button aria-label="Zoom out" onClick=${() => picture.current.zoom(1 / 1.6)}>−</button>
        <button aria-label="Zoom in" onClick=${() => picture.current.zoom(1.6)}>+</button>
        <button onClick=${() => picture.current.fit()}>Show all</button>
      </div>
      <p class="keys">${KEYS}</p>
      ${problem ? html`<p class="note error" role="alert">${problem}</p>` : html`<${Note} />`}
      ${isEmpty() && html`<${Welcome} />`}
    </section>`;
}

function Note() {
  const { view, squares, showsHeat } = state;
  const total = squares?.items.reduce((sum, square) => sum + square.incidents, 0);
  if (state.isStalled) return html`<p class="note">Waiting for the service. What you see may be out of date.</p>`;
  if (view?.crowding) return html`<p class="note">Too many things to draw. This is roughly where they are now: zoom in to see them.</p>`;
  if (!showsHeat || !squares) {
    const isHiding = state.changes && state.marks?.shown.length > 0;
    return isHiding && html`<p class="note">Violations and unknowns are not drawn while changes are.</p>`;
  }
  return total
    ? html`<p class="note"><i class="ramp"></i>${counted(total, "near miss", "near misses")} in all history, where each was closest</p>`
    : html`<p class="note">No rule that keeps a distance has had an incident.</p>`;
}

function isEmpty() {
  if (state.overview) return !state.overview.bounds && !state.overview.zones.length;
  return state.revision === null && state.worlds !== null && !state.worlds.some(({ name }) => name === state.world);
}

const Welcome = () => html`
  <div class="welcome">
    <img src="viewer/icon.svg" alt="" />
    <h2>${state.world ? `There is nothing in “${state.world}” yet` : "There is nothing here yet"}</h2>
    ${mayWrite() && html`<${Invitation} />`}
  </div>`;

const Invitation = () => html`
  <p>Drop a table here: CSV, JSON, Parquet or xlsx, with a row for each thing.</p>
  <pre>${"label,x,y,length,width,height\npallet,2.0,1.5,1.2,1.0,0.15\nforklift,6.0,2.0,2.5,1.2,2.2"}</pre>
  <${ChooseFiles} class="primary">Choose a file<//>`;
