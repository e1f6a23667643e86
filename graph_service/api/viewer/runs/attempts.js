// A run's attempts as a tree of repairs and refinements, and one attempt with its patch.

import { html } from "../vendor/preact.js";
import { duration, number, score } from "../format.js";
import { Facts, Problem, Section } from "../panels/parts.js";

export function Tree({ attempts, parent, chosen, choose }) {
  const children = attempts.filter((attempt) => attempt.parent === parent);
  return children.length > 0 && html`
    <ul class="tree">
      ${children.map((attempt) => html`
        <li key=${attempt.id}>
          <button class="row" aria-current=${attempt === chosen} onClick=${() => choose(attempt.id)}>
            <strong><em>${attempt.number}</em> ${attempt.patch?.summary ?? attempt.strategy}</strong>
            <small class=${attempt.error ? "status failed" : ""}>
              ${attempt.weight > 0 && html`<b class="status succeeded">${number(attempt.weight * 100, 0)}% · </b>`}${outcome(attempt)}
            </small>
          </button>
          <${Tree} attempts=${attempts} parent=${attempt.id} chosen=${chosen} choose=${choose} />
        </li>`)}
    </ul>`;
}

const outcome = (attempt) => (attempt.score !== null ? score(attempt.score) : attempt.error ? "failed" : "no result");

export const Attempt = (attempt) => html`
  <${Section} title="Attempt ${attempt.number}">
    <${Facts} rows=${[
      ["Strategy", `${attempt.strategy} (${attempt.origin})`],
      ["Score", attempt.score === null ? null : score(attempt.score) + (attempt.standardError ? ` ± ${score(attempt.standardError, 2)}` : "")],
      ["Submission", attempt.weight > 0 ? `${number(attempt.weight * 100, 0)}% of it` : null],
      ["Took", attempt.seconds === null ? null : duration(attempt.seconds)],
      ["Patch", attempt.patch && `${attempt.patch.summary} (by ${attempt.patch.madeBy})`],
    ]} />
    <${Problem} message=${attempt.error?.message} />
    ${attempt.patch && html`<pre class="code">${attempt.patch.diff.trimEnd().split("\n").map(diffLine)}</pre>`}
    <details><summary class="hint">The whole script</summary><pre class="code"><span>${attempt.script}</span></pre></details>
  <//>`;

function diffLine(line, index) {
  if (line.startsWith("@@") || (index < 2 && /^(---|\+\+\+) /.test(line))) return html`<span class="place">${line}</span>`;
  return line[0] === "+" ? html`<ins>${line}</ins>` : line[0] === "-" ? html`<del>${line}</del>` : html`<span>${line}</span>`;
}
