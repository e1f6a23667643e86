// The rules as YAML, to read and to edit. An error is shown under the line that it is about.

import { html, useState } from "../vendor/preact.js";
import { graphql } from "../api.js";
import { counted, moment, unit } from "../format.js";
import { mayWrite, state } from "../state.js";
import { Problem, Remove, Section, takeFocus, useChange } from "./parts.js";

const ADD = `mutation ($world: String!, $rules: JSON!, $since: DateTime) {
  addRules(world: $world, rules: $rules, since: $since) { name }
}`;
const REMOVE = "mutation ($world: String!, $name: String!) { removeRule(world: $world, name: $name) }";
const NAME = /\bname["']?\s*:\s*["']?([^"',}#\n]+)/gi;
const EXAMPLES = {
  m: "name: clearance\nevery: person\nmust: {keep: 2 m, from: forklift}\n",
  px: "name: targets-apart\nevery: button\nmust: {keep: 8 px, from: control}\n",
};

export const addRules = (world, rules, since = null) => graphql(ADD, { world, rules, since });

export function Rules() {
  const [isAdding, setAdding] = useState(false);
  const { rules } = state.overview;
  return html`
    <${Section} title="Rules" aside=${mayWrite() && html`<button class="plain" onClick=${() => setAdding(true)}>New rule</button>`}>
      ${isAdding && html`<div class="card"><${Editor} text=${EXAMPLES[unit()]} close=${() => setAdding(false)} /></div>`}
      ${rules.map((rule) => html`<${Rule} key=${rule.name} ...${rule} />`)}
      ${!rules.length && !isAdding && html`<p class="hint">There are none, so nothing is checked.</p>`}
    <//>`;
}

function Rule({ name, version, since, text, incidents }) {
  const [isEditing, setEditing] = useState(false);
  return html`
    <div class="card">
      <header>
        <strong>${name}</strong><small>${version > 1 && `version ${version} · `}${counted(incidents, "incident")}</small>
        ${mayWrite() && !isEditing && html`<button class="plain" aria-label="Edit ${name}" onClick=${() => setEditing(true)}>Edit</button>`}
      </header>
      ${isEditing
        ? html`<${Editor} name=${name} since=${since} text=${text} close=${() => setEditing(false)} />`
        : html`<pre>${text.replace(/^name: .*\n/, "")}</pre>`}
      ${since && html`<p class="hint">It holds from ${moment(since)}.</p>`}
    </div>`;
}

function Editor({ name, since, text: saved, close }) {
  const [text, setText] = useState(saved);
  const [tried, setTried] = useState(null);
  const { attempt, isBusy, error } = useChange();
  const save = attempt(async () => {
    setTried(text);
    await addRules(state.world, text, since);
    close();
  });
  const remove = attempt(() => graphql(REMOVE, { world: state.world, name }));
  const named = [...text.matchAll(NAME)].map(([, each]) => each.trim());
  const replaced = state.overview.rules.find((rule) => rule.name !== name && named.includes(rule.name));
  const faulty = error && tried === text ? lineOf(error, text) : -1;
  return html`
    <form onSubmit=${save}>
      <div class="editor">
        <div aria-hidden="true">
          ${text.split("\n").map((line, index) => html`<div class=${index === faulty ? "faulty" : ""}>${line || " "}</div>`)}
        </div>
        <textarea aria-label="Rule" aria-invalid=${Boolean(error)} spellcheck=${false} value=${text} ref=${takeFocus}
          onInput=${({ target }) => setText(target.value)}></textarea>
      </div>
      <${Problem} message=${error?.replace(/^rules(, rule ".*?")?(, |: )/, "")} />
      <div class="inline">
        <button class=${replaced ? "danger" : "primary"}>${isBusy ? "Checking the history…" : replaced ? "Replace it" : "Save"}</button>
        <button type="button" onClick=${close}>Cancel</button>
        ${name && !isBusy && html`<${Remove} what=${name} onConfirm=${remove} />`}
      </div>
      ${replaced
        ? html`<p class="hint">There is already a rule “${replaced.name}”. Choose another name to keep both.</p>`
        : name && html`<p class="hint">Under another name, it is saved as a further rule.</p>`}
    </form>`;
}

/** The line that a message numbers; or else the one with the word that it quotes, or the key that it names. */
function lineOf(message, text) {
  const lines = text.trimEnd().split("\n");
  const [, numbered] = message.match(/, line (\d+):/) ?? [];
  if (numbered) return Math.min(numbered, lines.length) - 1;
  const [, title = "", fault = message] = message.match(/^rules, rule (?:"(.*?)"|\d+)[,:] (.*)/s) ?? [];
  const first = Math.max(lines.findIndex((line) => /\bname:/.test(line) && line.includes(title)), 0);
  const clues = [fault.match(/"(.+?)"/)?.[1], fault.match(/^(\w+)[,:]/)?.[1]].filter(Boolean);
  const found = clues.map((clue) => lines.findIndex((line, index) => index > first && line.includes(clue)));
  return found.find((index) => index >= 0) ?? first;
}
