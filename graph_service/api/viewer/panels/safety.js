// How the rules stand at the time shown, and the incidents. What cannot be told never looks safe.

import { html } from "../vendor/preact.js";
import { locate } from "../actions.js";
import { counted, moment, number } from "../format.js";
import { state, update } from "../state.js";
import { Incidents, Section } from "./parts.js";

export function Safety() {
  const { total, items } = state.overview.newestIncidents;
  const marks = state.problems.view ? null : state.marks;
  const [tone, headline, detail] = verdict(marks);
  const unlisted = marks ? marks.violations + marks.unknown - marks.shown.length : 0;
  return html`
    <div class="verdict ${tone}" role="status"><strong>${headline}</strong><span>${detail}</span></div>
    ${marks?.rules === 0 && html`<p><button onClick=${() => update({ tab: "rules" })}>Write a rule</button></p>`}
    <ul class="rows findings" aria-label="Findings">
      ${marks?.shown.map(({ rule, violated, ids, explanation }, index) => html`
        <li key=${JSON.stringify([rule, ids, ids.length || index])}>
          <button class="row ${violated ? "violated" : "unknown"}" onClick=${() => locate(ids, true)}>
            <strong>${rule}</strong><small>${violated ? "violated" : "unknown"}</small><span>${explanation}</span>
          </button>
        </li>`)}
    </ul>
    ${unlisted > 0 && html`<p class="hint">And ${number(unlisted)} more. Those in view are listed first.</p>`}
    <${Section} title="Incidents" aside=${html`<small>${total > items.length && `newest ${items.length} of `}${number(total)}</small>`}>
      ${total ? html`<${Incidents} items=${items} />` : html`<p class="hint">None has been recorded.</p>`}
    <//>`;
}

function verdict(marks) {
  if (state.offline || state.problems.view) return ["unknown", "Cannot tell", "The rules could not be read."];
  if (state.isStalled && state.at === null) return ["unknown", "Cannot tell", "The service is slow to answer."];
  if (!marks) return ["unchecked", "Checking…", "The rules are being read."];
  if (!marks.rules) return ["unchecked", "Nothing is checked", "This world has no rules."];
  const when = `${counted(marks.rules, "rule")} checked ${marks.at ? `at ${moment(marks.at)}` : "on the newest state"}`;
  const unknown = `${number(marks.unknown)} unknown`;
  if (marks.violations) return ["violated", `${counted(marks.violations, "violation")}${marks.unknown ? `, ${unknown}` : ""}`, when];
  return marks.unknown ? ["unknown", `Cannot tell: ${unknown}`, when] : ["kept", "Every rule is kept", when];
}
