// The page: a header over either a world or the ML runs.

import { html, render } from "./vendor/preact.js";
import { Answer } from "./panels/ask.js";
import { Header } from "./panels/header.js";
import { Loading } from "./panels/loading.js";
import { Side } from "./panels/side.js";
import { SignIn } from "./panels/sign-in.js";
import { Timeline } from "./panels/timeline.js";
import { ZoneForm } from "./panels/zones.js";
import { RunsPage } from "./runs/page.js";
import { Stage } from "./stage/stage.js";
import { keepAddress } from "./address.js";
import { mayWrite, state, subscribe } from "./state.js";
import { keepInStep } from "./sync.js";

const WorldPage = () => html`
  <div class="world-page">
    <main><${Stage} /><${Timeline} /></main>
    <aside aria-label="Details">${state.draft && html`<${ZoneForm} />`}<${Answer} /><${Side} /></aside>
  </div>`;

const Pages = () => html`
  <${Header} />
  ${state.offline && html`<p class="banner" role="alert">${state.offline} What you see may be out of date.</p>`}
  <${state.page === "runs" ? RunsPage : WorldPage} />
  ${mayWrite() && html`<${Loading} />`}`;

const App = () => html`<${state.needsToken ? SignIn : Pages} />`;

const show = () => render(html`<${App} />`, document.getElementById("app"));

keepAddress();
subscribe(show);
show();
keepInStep();
