// Keeps what is shown in the page's address, so that a link leads to the same place and moment.

import { state, subscribe, update } from "./state.js";

// Browsers limit how often a page may change its address, and playing changes the time several times a second.
const SETTLE_MS = 300;

export function keepAddress() {
  const given = new URLSearchParams(location.search);
  update({
    page: given.get("page") === "runs" ? "runs" : "world",
    world: given.get("world"),
    at: given.get("at"),
    selected: given.get("thing"),
    tab: given.has("thing") ? "things" : null,
    isPlan: given.get("view") === "plan",
    run: given.get("run"),
  });
  let timer = null;
  subscribe(() => {
    timer ??= setTimeout(() => {
      timer = null;
      write();
    }, SETTLE_MS);
  });
}

function write() {
  const parts =
    state.page === "runs"
      ? { page: "runs", run: state.run }
      : { world: state.world, at: state.at, thing: state.selected, view: state.isPlan ? "plan" : null };
  const search = `?${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
  if (search !== location.search) history.replaceState(null, "", search);
  document.title = [state.page === "runs" ? "ML runs" : state.world, "Groundgraph"].filter(Boolean).join(" · ");
}
