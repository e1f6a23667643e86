// The bar across the top: which world, the ask box, and the other pages.

import { html } from "../vendor/preact.js";
import { mayWrite, openWorld, state, update } from "../state.js";
import { readWorlds, refresh } from "../sync.js";
import { AskBox } from "./ask.js";
import { ChooseFiles } from "./loading.js";
import { SignOut } from "./sign-in.js";

export function Header() {
  const names = [...new Set([...(state.worlds ?? []).map(({ name }) => name), state.world])].filter(Boolean);
  const choose = ({ target }) => {
    openWorld(target.value);
    refresh().catch(() => {}); // the next poll reports it
  };
  return html`
    <header class="top">
      <h1><img src="viewer/icon.svg" alt="" /><span>Groundgraph</span></h1>
      ${state.page === "world" && names.length > 0 && html`
        <select aria-label="World" value=${state.world} onChange=${choose} onFocus=${() => readWorlds().catch(() => {})}>
          ${names.map((name) => html`<option key=${name} value=${name}>${name}</option>`)}
        </select>`}
      ${state.page === "world" && html`<${AskBox} key=${state.world} />`}
      <nav>
        <button class="plain" aria-current=${state.page === "world"} onClick=${() => update({ page: "world" })}>World</button>
        ${!state.caller?.worlds && html`
          <button class="plain" aria-current=${state.page === "runs"} onClick=${() => update({ page: "runs", playing: false })}>ML runs</button>`}
        <a href="graphql">API</a>
        ${mayWrite() && html`<${ChooseFiles}>Load a file<//>`}
        ${state.caller && !mayWrite() && html`<small>Read only</small>`}
        <${SignOut} />
      </nav>
    </header>`;
}
