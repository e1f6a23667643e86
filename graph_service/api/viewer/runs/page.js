// The page of machine-learning runs: a list of them, and one in full.

import { html, useEffect, useState } from "../vendor/preact.js";
import { graphql } from "../api.js";
import { counted, duration, moment, number, score } from "../format.js";
import { Problem, Section } from "../panels/parts.js";
import { state, update } from "../state.js";
import { Attempt, Tree } from "./attempts.js";
import { Chart } from "./chart.js";

const RUNS = "{ runs { id competition status metric validationScore started } }";
const RUN = `query ($id: String!) { run(id: $id) {
  id competition status reason progress metric higherIsBetter split started seconds validationScore standardError warnings
  exploitLeaks findings { kind isLeak columns rows detail }
  attempts {
    id number parent strategy origin script started ended seconds score standardError weight
    patch { diff madeBy summary } error { message }
  }
} }`;
const POLL_MS = 3000;

/** Reads a query, and again now and then for as long as `mayChange` says so of the reply. */
function useRead(query, id, mayChange) {
  const [reply, setReply] = useState({});
  useEffect(() => {
    let [timer, isWanted] = [null, true];
    async function read() {
      const next = await graphql(query, { id }).catch((failure) => ({ error: failure.message }));
      if (!isWanted) return;
      setReply(next);
      if (next.error || mayChange(next)) timer = setTimeout(read, POLL_MS);
    }
    read();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [query, id]);
  return reply;
}

export function RunsPage() {
  const { runs, error } = useRead(RUNS, null, () => true);
  const shown = state.run ?? runs?.[0]?.id;
  if (error) return html`<main class="run"><${Problem} message=${error} /></main>`;
  if (runs?.length === 0) {
    return html`<main class="stage"><div class="welcome">
      <h2>There are no runs yet</h2>
      <p>Each run is recorded here, with its attempts, patches and leak findings.</p>
      <pre>groundgraph mle run FOLDER --out submission.csv --minutes 10</pre>
    </div></main>`;
  }
  return html`
    <div class="runs-page">
      <nav class="panel" aria-label="Runs">
        <ul class="rows">
          ${runs?.map(({ id, competition, status, metric, validationScore, started }) => html`
            <li key=${id}><button class="row" aria-current=${id === shown} onClick=${() => update({ run: id })}>
              <strong>${competition}</strong><small class="status ${status}">${status}</small>
              <span>${moment(started)}${validationScore !== null && ` · ${metric} ${score(validationScore)}`}</span>
            </button></li>`)}
        </ul>
      </nav>
      ${shown && html`<${Run} key=${shown} id=${shown} />`}
    </div>`;
}

function Run({ id }) {
  const { run, error } = useRead(RUN, id, (reply) => reply.run.status === "running");
  const [chosenId, choose] = useState(null);
  if (!run) return html`<main class="run"><${Problem} message=${error} /></main>`;
  const heaviest = run.attempts.toSorted((a, b) => b.weight - a.weight)[0];
  const chosen = run.attempts.find((attempt) => attempt.id === chosenId) ?? heaviest;
  const facts = [moment(run.started), run.seconds && duration(run.seconds), counted(run.attempts.length, "attempt"), run.split];
  return html`
    <main class="run">
      <header>
        <div>
          <h2>${run.competition} <small class="status ${run.status}">${run.status}</small></h2>
          <p class="hint">${[...facts, run.progress].filter(Boolean).join(" · ")}</p>
        </div>
        ${run.validationScore !== null && html`
          <p class="figure"><strong>${score(run.validationScore)}</strong>
            <small>${run.standardError !== null && `± ${score(run.standardError, 2)} `}${run.metric}, in validation</small></p>`}
      </header>
      <${Problem} message=${run.reason} />
      ${run.warnings.map((warning) => html`<p class="verdict unknown">${warning}</p>`)}
      <div class="columns">
        <${Section} title="Score over time" aside=${html`<small>${run.metric}, ${run.higherIsBetter ? "higher" : "lower"} is better</small>`}>
          <${Chart} run=${run} chosen=${chosen} choose=${choose} />
        <//>
        <${Section} title="Leak findings"><${Findings} ...${run} /><//>
        <${Section} title="Attempts"><${Tree} attempts=${run.attempts} parent=${null} chosen=${chosen} choose=${choose} /><//>
        ${chosen && html`<${Attempt} key=${chosen.id} ...${chosen} />`}
      </div>
    </main>`;
}

function Findings({ findings, exploitLeaks, attempts }) {
  if (!findings.length) return html`<p class="hint">${attempts.length ? "The audit found nothing." : "None has been recorded."}</p>`;
  return html`
    ${exploitLeaks && html`<p class="error">This run was allowed to use leaks.</p>`}
    <ul class="rows">
      ${findings.toSorted((a, b) => b.isLeak - a.isLeak).map(({ kind, isLeak, columns, rows, detail }) => html`
        <li class="row ${isLeak ? "violated" : "removed"}">
          <strong>${kind.replaceAll("_", " ")} <em>${columns.join(", ")}</em></strong>
          <small>${isLeak ? "a leak" : "no leak"}${rows > 0 && `, ${number(rows)} rows`}</small><span>${detail}</span>
        </li>`)}
    </ul>`;
}
