// Files that are dropped or chosen: tables of observations, rules, and zones.

import { html, useEffect, useRef, useState } from "../vendor/preact.js";
import { upload } from "../api.js";
import { counted } from "../format.js";
import { openWorld, state, update } from "../state.js";
import { Problem, useChange } from "./parts.js";
import { addRules } from "./rules.js";
import { addZones } from "./zones.js";

const LOAD = `mutation ($files: [Upload!]!, $world: String!, $complete: Boolean!, $timezone: String) {
  load(files: $files, world: $world, complete: $complete, timezone: $timezone) { observations entities worlds warnings }
}`;

const offer = (files) => files.length > 0 && update({ files: [...files] });
const showModal = (dialog) => void dialog?.showModal();

export function ChooseFiles({ children, ...attributes }) {
  const input = useRef(null);
  const chosen = ({ target }) => {
    offer(target.files);
    target.value = "";
  };
  return html`
    <button ...${attributes} onClick=${() => input.current.click()}>${children}</button>
    <input type="file" multiple hidden ref=${input} onChange=${chosen} />`;
}

export function Loading() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const over = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") offer(event.dataTransfer.files);
    };
    for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, over);
  }, []);
  return html`
    ${isOver && html`<div class="drop">Drop to load</div>`}
    ${state.files && html`<${Dialog} key=${state.files} files=${state.files} />`}`;
}

function Dialog({ files }) {
  const { attempt, isBusy, error } = useChange();
  const [report, setReport] = useState(null);
  const close = () => update({ files: null });
  const submit = attempt(async (form) => setReport(await load(files, form)));
  return html`
    <dialog ref=${showModal} onClose=${close} aria-label="Load">
      <h2>${files.map(({ name }) => name).join(", ")}</h2>
      ${report
        ? html`
            ${report.map((line) => html`<p role="status">${line}</p>`)}
            <button class="primary" ref=${(button) => void button?.focus()} onClick=${close}>Done</button>`
        : html`
            <form class="stacked" onSubmit=${submit}>
              <label>Into the world <small>A new name makes a new one. A column “world” overrides it.</small>
                <input name="world" defaultValue=${state.world ?? "default"} required />
              </label>
              <label>Time zone <small>Only for times that have no offset.</small>
                <input name="timezone" placeholder="Such as ${Intl.DateTimeFormat().resolvedOptions().timeZone}" />
              </label>
              <label class="inline"><input type="checkbox" name="complete" />This scan saw everything, so what it lacks is gone</label>
              <${Problem} message=${error} />
              <div class="inline">
                <button class="primary">${isBusy ? "Loading…" : "Load"}</button>
                <button type="button" onClick=${close}>${isBusy ? "Hide" : "Cancel"}</button>
              </div>
              ${isBusy && html`<progress></progress>`}
            </form>`}
    </dialog>`;
}

/** `file.text()` would put a mark in place of each letter that is not UTF-8, and so misspell names without a word. */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not in UTF-8, so nothing was loaded. Save it as UTF-8.`);
  }
}

/** Tables go first and rules last, since a rule may name the labels and zones that come with it. */
async function load(files, { world, complete, timezone }) {
  const { tables = [], texts = [] } = Object.groupBy(files, ({ name }) => (/\.(ya?ml|geojson)$/i.test(name) ? "texts" : "tables"));
  const documents = await Promise.all(texts.map(async (file) => ({ name: file.name, text: await textOf(file) })));
  const holdsRules = ({ text }) => /\bmust["']?\s*:/i.test(text);
  const report = [];
  let shown = world;
  try {
    if (tables.length) {
      const { load: done } = await upload(LOAD, { world, complete: Boolean(complete), timezone: timezone || null }, tables);
      shown = done.worlds.includes(world) ? world : (done.worlds[0] ?? world);
      const into = done.worlds.length > 1 ? counted(done.worlds.length, "world") : `“${shown}”`;
      report.push(`Loaded ${counted(done.observations, "row")} of ${counted(done.entities, "thing")} into ${into}.`, ...done.warnings);
    }
    for (const document of documents.sort((a, b) => holdsRules(a) - holdsRules(b))) {
      const [add, noun] = holdsRules(document) ? [addRules, "rule"] : [addZones, "zone"];
      const [added] = Object.values(await add(shown, document.text));
      report.push(`Added ${counted(added.length, noun)} from ${document.name}, in place of any of the same name.`);
    }
  } catch (error) {
    throw new Error([...report, error.message].join(" "));
  }
  if (shown === state.world) update({ at: null, playing: false, changes: null, page: "world" });
  else openWorld(shown);
  return report;
}
