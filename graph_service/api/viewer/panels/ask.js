// The ask box, and the answer with its evidence.

import { html, useEffect, useRef } from "../vendor/preact.js";
import { locate, reveal } from "../actions.js";
import { readWorld } from "../api.js";
import { counted, moment, number, unit } from "../format.js";
import { newestTime, state, update } from "../state.js";
import { Problem } from "./parts.js";

const ASK = `ask(question: $question, replies: $replies, timezone: $timezone) {
  answer text confidence tier tokens costUsd
  evidence { plan entities measurements notes clarification { question replies } }
}`;
const GAP = /^(.+) is (\d+(?:\.\d+)?) (?:m|px) from (.+)$/;
const RANKED = /^(.+): distance (\d+(?:\.\d+)?)$/;
const CONFIDENT = 0.8;
const MOST_NAMED = 12;

async function ask(question, replies = []) {
  const { world, at } = state;
  const pending = { question, replies, asOf: at ?? newestTime() };
  update({ answer: pending, playing: false });
  const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
  let outcome;
  try {
    const declared = "$question: String!, $replies: [String!], $timezone: String";
    const { ask: answer } = await readWorld(ASK, { world, at, question, replies, timezone }, declared);
    if (state.answer !== pending) return;
    outcome = { ...answer, gaps: gapsIn(answer.evidence) };
    locate(answer.evidence.entities, outcome.gaps.length > 0);
  } catch (error) {
    outcome = { error: error.message };
  }
  if (state.answer === pending) update({ answer: { ...pending, ...outcome } });
}

/** The measurements that are a gap between two of the evidence's things. */
function gapsIn({ measurements, entities }) {
  return measurements.flatMap((text) => {
    const [, one, value, rest] = text.match(GAP) ?? text.match(RANKED) ?? [];
    const isOther = (id) => (rest ? rest === id || rest.startsWith(`${id},`) : entities.length === 2 && id !== one);
    const other = entities.find(isOther);
    return entities.includes(one) && other ? [{ ids: [one, other], value: Number(value) }] : [];
  });
}

export function AskBox() {
  const input = useRef(null);
  useEffect(() => {
    const focus = (event) => {
      if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
      event.preventDefault();
      input.current.focus();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  const submit = (event) => {
    event.preventDefault();
    if (input.current.value.trim()) ask(input.current.value.trim());
  };
  return html`
    <form class="ask" role="search" onSubmit=${submit}>
      <input ref=${input} aria-label="Ask a question" placeholder=${prompt()} maxlength="1000" autocomplete="off"
        disabled=${!state.overview} />
      <kbd aria-hidden="true">/</kbd>
    </form>`;
}

function prompt() {
  const { boxes, looks } = state.view ?? {};
  const alike = [...Map.groupBy(boxes ?? [], ([, label]) => label)].filter(([label]) => looks[label].kind !== "structure");
  const mover = alike.find(([label]) => looks[label].kind === "mover")?.[1].map(([id]) => id).sort()[0];
  const [only] = alike.filter(([, members]) => members.length === 1).map(([label]) => label).sort();
  const reach = unit() === "px" ? "50 px" : "1 m";
  const example = mover ? `What is within 3 m of ${mover}?` : only && !state.isLarge && `What is within ${reach} of the ${only}?`;
  return example ? `Ask, such as “${example}”` : "Ask about this place";
}

export function Answer() {
  const { answer } = state;
  return html`<div class="answer-place" aria-live="polite">
    ${answer && html`
      <section class="answer" aria-label="Answer">
        <header>
          <p>${[answer.question, ...answer.replies].join(" → ")}</p>
          <button class="plain" aria-label="Close the answer" onClick=${() => update({ answer: null })}>✕</button>
        </header>
        <${Problem} message=${answer.error} />
        ${answer.evidence ? html`<${Reply} ...${answer} />` : !answer.error && html`<p class="hint">Working it out…</p>`}
      </section>`}
  </div>`;
}

function Reply({ question, replies, asOf, text, confidence, tier, tokens, costUsd, evidence }) {
  const { clarification, entities, measurements, notes, plan } = evidence;
  const isOfThePresent = state.at === null && !state.isLive && asOf === newestTime();
  const dollars = costUsd == null ? "price unknown" : `$${number(costUsd, costUsd < 0.01 ? 6 : 3)}`;
  return html`
    <p class="said ${text.length > 60 ? "long" : ""}">${text}</p>
    <ul class="badges">
      <li>${tier}</li>
      <li class=${confidence < CONFIDENT ? "unknown" : ""}>confidence ${Math.floor(confidence * 100 + 1e-6)}%</li>
      <li>${tokens ? `${counted(tokens, "token")}, ${dollars}` : dollars}</li>
      ${asOf && !isOfThePresent && html`<li>as of ${moment(asOf)}</li>`}
    </ul>
    ${clarification && html`
      <p><strong>${clarification.question}</strong></p>
      <div class="chips">
        ${Object.keys(clarification.replies).map((reply) => html`
          <button key=${reply} class="primary" onClick=${() => ask(question, [...replies, reply])}>${reply}</button>`)}
      </div>`}
    ${[...measurements, ...notes].length > 0 && html`
      <ul class="evidence">${[...measurements, ...notes].map((line) => html`<li>${line}</li>`)}</ul>`}
    ${entities.length > 0 && html`
      <div class="chips">
        ${entities.slice(0, MOST_NAMED).map((id) => html`<button key=${id} onClick=${() => reveal(id)}>${id}</button>`)}
        ${entities.length > MOST_NAMED && html`<small>and ${number(entities.length - MOST_NAMED)} more</small>`}
      </div>`}
    ${plan && html`<details><summary>How it was worked out</summary><pre>${plan}</pre></details>`}`;
}
