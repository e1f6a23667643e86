// The things that have been fetched, by label: the picture's key, and the keyboard's way to any of them.

import { html, useState } from "../vendor/preact.js";
import { reveal } from "../actions.js";
import { counted, number } from "../format.js";
import { shownTab, state } from "../state.js";
import { Section } from "./parts.js";

const MOST_LISTED = 200;
const { compare } = new Intl.Collator(undefined, { numeric: true });

export function Things() {
  const [words, setWords] = useState("");
  const wanted = words.trim().toLowerCase();
  const boxes = shownTab() === "things" ? (state.view?.boxes ?? []) : [];
  const matches = boxes.filter(([id, label]) => `${id}\n${label}`.toLowerCase().includes(wanted));
  const groups = [...Map.groupBy(matches, ([, label]) => label)].sort(([a], [b]) => compare(a, b));
  const open = (event) => {
    event.preventDefault();
    if (wanted) reveal(matches.length === 1 ? matches[0][0] : words.trim());
  };
  return html`
    <form onSubmit=${open}>
      <input type="search" aria-label="Find a thing" placeholder="Find by id or label" value=${words}
        onInput=${({ target }) => setWords(target.value)} />
    </form>
    <${Section} title=${state.isLarge ? "In view" : "Present"} aside=${html`<small>${counted(matches.length, "thing")}</small>`}>
      ${groups.slice(0, MOST_LISTED).map(([label, members]) => html`
        <${Group} key=${label} label=${label} members=${members} isOpen=${wanted !== "" && groups.length < 4} />`)}
      ${!groups.length && html`<p class="hint">
        ${state.view?.crowding ? "Zoom in to list things" : "None is in this list"}. Type a whole id and press Enter to look anywhere.
      </p>`}
    <//>`;
}

function Group({ label, members, isOpen }) {
  const [wasOpened, setOpened] = useState(false);
  const ids = isOpen || wasOpened ? members.map(([id]) => id).sort(compare) : [];
  return html`
    <details class="group" open=${isOpen || wasOpened} onToggle=${({ target }) => setOpened(target.open && !isOpen)}>
      <summary>
        <i class="swatch" style=${{ background: state.view.looks[label].colour }}></i>
        <span>${label}</span><small>${number(members.length)}</small>
      </summary>
      <div class="chips">
        ${ids.slice(0, MOST_LISTED).map((id) => html`<button key=${id} onClick=${() => reveal(id)}>${id}</button>`)}
        ${ids.length > MOST_LISTED && html`<small>and ${number(ids.length - MOST_LISTED)} more</small>`}
      </div>
    </details>`;
}
