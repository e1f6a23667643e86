// The tabs beside the picture.

import { html } from "../vendor/preact.js";
import { shownTab, state, update } from "../state.js";
import { Changes } from "./changes.js";
import { Inspector } from "./inspector.js";
import { Rules } from "./rules.js";
import { Safety } from "./safety.js";
import { Things } from "./things.js";
import { Zones } from "./zones.js";

const TABS = {
  safety: ["Safety", Safety],
  things: ["Things", () => (state.selected === null ? html`<${Things} />` : html`<${Inspector} key=${state.selected} />`)],
  rules: ["Rules", () => html`<${Rules} /><${Zones} />`],
  changes: ["Changes", Changes],
};

// Every tab stays in the page, so that a half-written rule survives a look at something else.
export const Side = () => html`
  <nav class="tabs" aria-label="Details">
    ${Object.entries(TABS).map(([tab, [title]]) => html`
      <button aria-current=${shownTab() === tab} onClick=${() => update({ tab })}>${title}</button>`)}
  </nav>
  ${Object.entries(TABS).map(([tab, [, Panel]]) => html`
    <div class="panel" key="${tab} ${state.world}" hidden=${shownTab() !== tab}>
      ${state.overview ? html`<${Panel} />` : html`<p class="hint">Nothing to show yet.</p>`}
    </div>`)}`;
