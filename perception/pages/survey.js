// Evaluated once in each document. It gives an object that only we hold, so nothing is added to the page's globals.
() => {
  const CONTROLS = new Set(["button", "link", "text box", "checkbox", "radio button", "dropdown", "slider", "switch",
    "tab", "menu item", "option"]);
  const BY_TAG = {
    button: "button", summary: "button", textarea: "text box", select: "dropdown", img: "image", svg: "image",
    canvas: "image", video: "video", iframe: "frame", frame: "frame", form: "form", dialog: "dialog", nav: "navigation",
    header: "header", footer: "footer", aside: "sidebar", main: "main area", table: "table", tr: "table row", td: "cell",
    th: "cell", ul: "list", ol: "list", li: "list item", p: "paragraph", label: "label", progress: "progress bar",
    h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
  };
  const BY_TYPE = { button: "button", submit: "button", reset: "button", image: "button", file: "button",
    color: "button", checkbox: "checkbox", radio: "radio button", range: "slider" };
  const BY_ROLE = {
    textbox: "text box", searchbox: "text box", spinbutton: "text box", radio: "radio button", combobox: "dropdown",
    menuitem: "menu item", menuitemcheckbox: "menu item", menuitemradio: "menu item", img: "image", banner: "header",
    contentinfo: "footer", complementary: "sidebar", main: "main area", alertdialog: "dialog", row: "table row",
    grid: "table", gridcell: "cell", columnheader: "cell", listitem: "list item", listbox: "list",
    progressbar: "progress bar",
  };
  const LABELS = new Set([...CONTROLS, ...Object.values(BY_TAG), "menu", "alert", "tooltip"]);
  const READ_WHOLE = new Set([...CONTROLS, "heading", "paragraph", "label", "alert", "tooltip"]);
  const REPLACED = ["img", "svg", "canvas", "video", "iframe"];
  const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
  const NOTHING = /^rgba\(.*, 0\)$|\/ 0\)$/;

  const serials = new WeakMap();
  let bySerial = new Map(), steps = new Map(), modal, lastSerial = 0;

  const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host ?? null;
  // Not `children`, which on a form is its field of that name.
  const elementsIn = node => [...node.childNodes].filter(child => child.nodeType === Node.ELEMENT_NODE);
  const childrenOf = node => {
    const slotted = node.localName === "slot" ? node.assignedElements() : [];
    return slotted.length ? slotted : elementsIn(node.shadowRoot ?? node);
  };
  const ancestry = function* (node) { for (; node; node = parentOf(node)) yield node; };
  const holds = (outer, inner) => { for (const node of ancestry(inner)) if (node === outer) return true; return false; };
  const isInInert = node => [...ancestry(node)].some(other => other.inert);
  // A control can also be pressed through its label, or through something that it holds.
  const letsPointerThrough = node => [node, ...node.labels ?? [], ...node.querySelectorAll("*")]
    .every(part => getComputedStyle(part).pointerEvents === "none");
  const tidy = text => String(text ?? "").replace(/[\s\0]+/g, " ").trim().slice(0, 300).toWellFormed();
  const hasOwnText = node => [...node.childNodes].some(child => child.nodeType === Node.TEXT_NODE && child.data.trim());
  const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
  const common = (a, b) => ({ left: Math.max(a.left, b.left), top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) });
  const isEmpty = (box, least = 0) => box.right - box.left <= least || box.bottom - box.top <= least;
  const overlap = (a, b) => a.top < b.bottom && b.top < a.bottom && a.left < b.right && b.left < a.right
    && !holds(a.node, b.node) && !holds(b.node, a.node);
  const isFilled = style => !NOTHING.test(style.backgroundColor) || style.backgroundImage !== "none";
  const isPainted = style => isFilled(style) || style.boxShadow !== "none"
    || ["Top", "Right", "Bottom", "Left"].some(side => parseFloat(style[`border${side}Width`]) > 0);
  const isShown = node => node.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const hides = node => isShown(node) && (isFilled(getComputedStyle(node)) || hasOwnText(node)
    || REPLACED.includes(node.localName));

  function labelOf(node) {
    const stated = node.getAttribute("role")?.trim().split(/\s+/)[0].toLowerCase();
    const label = Object.hasOwn(BY_ROLE, stated) ? BY_ROLE[stated] : stated;
    if (LABELS.has(label)) return label;
    if (node.localName === "input") return BY_TYPE[node.type] ?? "text box";
    if (node.localName === "a" && node.hasAttribute("href")) return "link";
    if (node.isContentEditable && !node.parentElement?.isContentEditable) return "text box";
    return Object.hasOwn(BY_TAG, node.localName) ? BY_TAG[node.localName] : null;
  }

  // What someone typed is never read.
  function textOf(node, label) {
    if (node.localName === "input") {
      const isCaption = ["button", "submit", "reset"].includes(node.type);
      return isCaption ? tidy(node.value || { submit: "Submit", reset: "Reset" }[node.type]) : "";
    }
    if (node.localName === "select") return tidy(node.selectedOptions[0]?.label);
    if (label === "text box" || node.isContentEditable) return "";
    return READ_WHOLE.has(label) || hasOwnText(node) ? wordsOf(node) : "";
  }

  function wordsOf(node) {
    const fields = [...node.querySelectorAll("select, [contenteditable]:not([contenteditable=false])")];
    return tidy(fields.reduce((text, field) => text.replace(field.innerText, ""), node.innerText ?? node.textContent));
  }

  function nameOf(node) {
    const labelledBy = (node.getAttribute("aria-labelledby") ?? "").split(/\s+/)
      .map(id => id && node.getRootNode().getElementById(id)?.textContent).filter(Boolean).join(" ");
    const named = [labelledBy, node.getAttribute("aria-label"), node.labels?.[0] && wordsOf(node.labels[0]),
      ...["alt", "placeholder", "title"].map(name => node.getAttribute(name)),
      ...node.matches("a, button") ? [node.querySelector("img[alt]")?.alt, node.querySelector("svg title")?.textContent,
        node.querySelector("[aria-label]")?.ariaLabel, node.innerText.trim() ? null : node.closest("[title]")?.title] : []];
    return tidy(named.find(text => text?.trim()));
  }

  function selectorOf(node) {
    const root = node.getRootNode(), byId = node.getAttribute("id") && `#${CSS.escape(node.getAttribute("id"))}`;
    const inHost = root.host ? `${selectorOf(root.host)} >> ` : "";
    if (byId && root.querySelectorAll(byId).length === 1) return inHost + byId;
    if (!steps.has(node)) {
      const alike = elementsIn(node.parentNode).filter(other => other.localName === node.localName);
      alike.forEach((each, at) => steps.set(each, alike.length > 1 ? `:nth-of-type(${at + 1})` : ""));
    }
    const step = CSS.escape(node.localName) + steps.get(node);
    return node.parentElement && node !== document.body ? `${selectorOf(node.parentElement)} > ${step}` : inHost + step;
  }

  function transformOf(node, style) {
    const matrix = new DOMMatrix(), [across, down = across] = style.scale.split(" ").map(Number);
    if (style.display === "inline" && !REPLACED.includes(node.localName)) return matrix;
    if (/^\S+deg$/.test(style.rotate)) matrix.rotateSelf(parseFloat(style.rotate));
    if (style.scale !== "none") matrix.scaleSelf(across, down);
    return matrix.multiplySelf(new DOMMatrix(style.transform)).scaleSelf(Number(style.zoom) || 1);
  }

  // `reach` is where an element could be brought into view, and `view` where it shows now.
  function clipsWithin(node, style, box, clips) {
    const isRoot = node === document.documentElement
      || (node === document.body && getComputedStyle(document.documentElement).overflow === "visible");
    if (isRoot || style.overflow === "visible" || ["inline", "contents"].includes(style.display)) return clips;
    const reach = { ...clips.reach }, edges = { ...EVERYWHERE };
    for (const [overflow, low, high] of [[style.overflowX, "left", "right"], [style.overflowY, "top", "bottom"]]) {
      if (overflow === "visible") continue;
      [edges[low], edges[high]] = [box[low], box[high]];
      const [from, to] = [Math.max(reach[low], box[low]), Math.min(reach[high], box[high])];
      const scrolls = ["auto", "scroll"].includes(overflow) && to - from > 1;
      [reach[low], reach[high]] = scrolls ? [-Infinity, Infinity] : [from, to];
    }
    return { reach, view: common(clips.view, edges) };
  }

  function walk(node, outer, found) {
    const style = getComputedStyle(node), box = node.getBoundingClientRect();
    if (style.display === "none" || found.length > outer.most) return;
    const edges = { node, left: box.left, top: box.top, right: box.right, bottom: box.bottom };
    outer.rendered.push(edges);
    const isOnTop = node.matches(":modal, :popover-open");
    const placing = isOnTop && style.position === "fixed" ? "top" : style.position;
    const clips = outer.clips[placing] ?? outer.clips.flow;
    const matrix = (isOnTop ? new DOMMatrix() : outer.matrix).multiply(transformOf(node, style));
    const role = labelOf(node), isWithin = outer.isWithin || node.matches(outer.within);
    const isMarked = ["id", "data-testid", "draggable", "onclick", "aria-label"].some(name => node.hasAttribute(name));
    const floats = ["fixed", "absolute", "sticky"].includes(style.position);
    const isPlain = outer.inControl ? !CONTROLS.has(role)
      : !role && !isMarked && !floats && !isPainted(style) && (outer.inText || !hasOwnText(node));
    const isRoot = node === document.documentElement || node === document.body;
    const isClipped = style.clip.startsWith("rect(0px, 0px, 0px, 0px") || /^inset\((50|100)%\)/.test(style.clipPath);
    if (isClipped && floats) return;
    let parent = outer.parent, label = null;
    if (isWithin && !isPlain && !isRoot && isShown(node) && !isEmpty(common(box, clips.reach), floats ? 1 : 0)) {
      label = role ?? (hasOwnText(node) && !isPainted(style) ? "text" : "box");
      if (!serials.has(node)) serials.set(node, ++lastSerial);
      found.push({ ...edges, style, box, label, matrix, parent, clips });
      parent = serials.get(node);
    }
    if (node.localName === "svg" || node.localName === "select") return;
    const flow = clipsWithin(node, style, box, clips);
    const holdsFixed = [style.transform, style.rotate, style.scale, style.translate, style.filter].some(v => v !== "none");
    const inner = { ...outer.clips, flow, static: flow, relative: flow, sticky: flow };
    if (holdsFixed || style.position !== "static") inner.absolute = flow;
    if (holdsFixed) inner.fixed = flow;
    const inControl = outer.inControl || (label !== null && CONTROLS.has(label));
    const inText = outer.inText || (label !== null && (READ_WHOLE.has(label) || hasOwnText(node)));
    for (const child of childrenOf(node)) walk(child, { ...outer, clips: inner, matrix, parent, isWithin, inControl, inText }, found);
  }

  function stackAt(root, x, y) {
    return root.elementsFromPoint(x, y).filter(node => node.getRootNode() === root)
      .flatMap(node => node.shadowRoot ? [...stackAt(node.shadowRoot, x, y), node] : [node]);
  }

  // What lies over `node` at a point: null for nothing, undefined where the node is not there at all.
  function coverAt(node, x, y, { isControl, letThrough }) {
    const stack = stackAt(document, x, y), place = stack.findIndex(other => holds(node, other));
    if (modal && !holds(modal, node)) return { cover: modal, beneath: 0 };
    const isInert = isInInert(node);
    if (place < 0 && !isInert) return undefined;
    const isInTheWay = other => ![...node.labels ?? []].some(label => holds(label, other))
      && (holds(other, node) ? !isInert : hides(other) || (isControl && !letThrough.has(other)));
    const cover = stack.slice(0, place < 0 ? undefined : place).find(isInTheWay) ?? null;
    return { cover, beneath: place < 0 ? 0 : stack.length - 1 - stack.findLastIndex(other => holds(node, other)) };
  }

  // Hit tests reach only what is in view and takes the pointer. Both are changed, and put back before the page can run.
  function withEverythingHittable(work) {
    modal = [...document.querySelectorAll("dialog:modal")].at(-1);
    const letThrough = new Set([...document.querySelectorAll("*")].filter(n => getComputedStyle(n).pointerEvents === "none"));
    const sheet = new CSSStyleSheet(), scrolled = new Map();
    sheet.replaceSync("* { pointer-events: auto !important }");
    if (letThrough.size) document.adoptedStyleSheets.push(sheet);
    const bringIntoView = node => {
      for (const outer of ancestry(node)) if (!scrolled.has(outer)) scrolled.set(outer, [outer.scrollLeft, outer.scrollTop]);
      node.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    };
    try {
      return work(letThrough, bringIntoView);
    } finally {
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter(other => other !== sheet);
      for (const [outer, [left, top]] of scrolled) outer.scrollTo({ left, top, behavior: "instant" });
    }
  }

  const knownAs = node => [...ancestry(node)].map(other => serials.get(other)).find(serial => bySerial.has(serial)) ?? -1;

  // A grid over the part of the element that shows, middle first. Each probe is an offset from its top left corner.
  function probes(node, label, letThrough, middleOnly) {
    const box = node.getBoundingClientRect(), shown = common(box, viewport()), isControl = CONTROLS.has(label);
    const shares = middleOnly ? [0.5] : isControl ? [0.5, 0.3, 0.7, 0.1, 0.9] : [0.5, 1 / 6, 5 / 6];
    return isEmpty(shown) ? [] : shares.flatMap(across => shares.flatMap(down => {
      const [x, y] = [shown.left + across * (shown.right - shown.left), shown.top + down * (shown.bottom - shown.top)];
      const hit = coverAt(node, x, y, { isControl, letThrough });
      return hit ? [{ x: x - box.left, y: y - box.top, cover: hit.cover && knownAs(hit.cover), beneath: hit.beneath }] : [];
    }));
  }

  // Its background or, where it has none, its text's.
  function colourOf(node, style) {
    if (REPLACED.includes(node.localName) || style.backgroundImage !== "none") return null;
    const colour = NOTHING.test(style.backgroundColor) ? style.color : style.backgroundColor;
    return /^rgba?\(/.test(colour) ? colour.match(/[\d.]+/g).slice(0, 3).map(Math.round) : null;
  }

  function described({ node, style, box, label, matrix, parent, clips }) {
    const type = node.matches("input, button") ? node.type : null;
    const hints = [type === "submit" && !node.form && !node.hasAttribute("type") ? null : type,
      ...["id", "name", "data-testid", "class"].map(name => node.getAttribute(name))];
    const state = name => ({ true: true, false: false })[node.getAttribute(`aria-${name}`)] ?? null;
    const hasValue = type === "range" || node.localName === "progress";
    const value = parseFloat(hasValue ? node.value : label === "slider" ? node.getAttribute("aria-valuenow") : NaN);
    return {
      serial: serials.get(node), parent, label, tag: tidy(node.localName), text: textOf(node, label), name: nameOf(node),
      html_id: tidy(node.getAttribute("id")), hints: tidy(hints.filter(Boolean).join(" ")),
      selector: selectorOf(node).toWellFormed(), box: [box.left, box.top, box.width, box.height],
      own_size: node.offsetWidth === undefined ? null : [node.offsetWidth, node.offsetHeight],
      matrix: [matrix.a, matrix.b, matrix.c, matrix.d],
      inset: [node.clientLeft + parseFloat(style.paddingLeft), node.clientTop + parseFloat(style.paddingTop)].map(v => v || 0),
      in_view: !isEmpty(common(box, clips.view)), view: Object.values(clips.view),
      z_index: style.zIndex === "auto" ? null : Number(style.zIndex),
      disabled: node.matches(":disabled") || state("disabled") === true,
      inert: isInInert(node) || (CONTROLS.has(label) && letsPointerThrough(node)),
      checked: ["checkbox", "radio"].includes(type) ? node.checked : state("checked"),
      value: Number.isFinite(value) ? value : null, rgb: colourOf(node, style),
      is_control: CONTROLS.has(label),
    };
  }

  return {
    survey({ within, most }) {
      const root = document.documentElement, found = [], rendered = [];
      const overhang = getComputedStyle(document.body ?? root).direction === "rtl" ? root.scrollWidth - root.clientWidth : 0;
      const page = { reach: { ...EVERYWHERE, left: -scrollX - overhang, top: -scrollY }, view: viewport() };
      const screen = { reach: viewport(), view: viewport() };
      const clips = { flow: page, absolute: page, fixed: screen, top: screen };
      walk(root, { clips, matrix: new DOMMatrix(), parent: null, within: within ?? "*", most, rendered }, found);
      if (found.length > most) return null;
      bySerial = new Map(found.map(({ node }) => [serials.get(node), node]));
      steps = new Map();
      const elements = found.map(described), scroll = [scrollX, scrollY];
      const isAlone = found.map(one => window === window.top && !rendered.some(other => overlap(one, other)));
      withEverythingHittable((letThrough, bringIntoView) => {
        for (const isInView of [true, false]) {
          for (const [place, each] of elements.entries()) {
            if (each.in_view !== isInView) continue;
            const node = bySerial.get(each.serial);
            if (!isInView) bringIntoView(node);
            // Hit tests are slow, and one is enough for an element that nothing else comes near.
            const middle = isAlone[place] ? probes(node, each.label, letThrough, true) : [];
            each.probes = middle[0]?.cover === null ? middle : probes(node, each.label, letThrough, false);
          }
        }
      });
      // Playwright passes one string many times faster than as many small values.
      return JSON.stringify({ elements, scroll, viewport: [innerWidth, innerHeight] });
    },

    // What lies over a frame at points in it, which are offsets from its top left corner.
    coversOver({ serial, points }) {
      const node = bySerial.get(serial);
      const at = ([x, y]) => { const box = node.getBoundingClientRect(); return [box.left + x, box.top + y]; };
      const isOutside = ([x, y]) => x < 0 || y < 0 || x >= innerWidth || y >= innerHeight;
      return withEverythingHittable((letThrough, bringIntoView) => {
        const covers = new Map(), places = [...points.keys()];
        const test = place => {
          const hit = coverAt(node, ...at(points[place]), { isControl: points[place][2], letThrough });
          if (hit) covers.set(place, hit.cover && knownAs(hit.cover));
        };
        places.forEach(test);
        for (const place of places.filter(place => !covers.has(place))) {
          bringIntoView(node);
          const [x, y] = at(points[place]);
          if (isOutside([x, y])) scrollBy({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
          test(place);
        }
        return places.map(place => covers.get(place) ?? null);
      });
    },

    serialOf: node => bySerial.has(serials.get(node)) ? serials.get(node) : null,

    reveal(serial) {
      bySerial.get(serial)?.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    },
  };
}
