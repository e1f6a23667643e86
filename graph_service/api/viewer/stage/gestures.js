// Turns the mouse, fingers and keys into moves of the camera, and clicks.

const CLICK_PX = 4;
const STEP_PX = 60;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 };

/** `on` has moved(), clicked(x, y), hovered(x, y), left() and fit(). */
export function listen(element, camera, on) {
  const pressed = new Map();
  let travelled = 0;
  const pixel = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const drag = (dx, dy, orbits) => (orbits && camera.tilt ? camera.orbit(dx, dy) : camera.pan(dx, dy));

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixel(event));
    travelled = pressed.size > 1 || event.button ? Infinity : 0;
  });
  element.addEventListener("pointermove", (event) => {
    const [now, before] = [pixel(event), pressed.get(event.pointerId)];
    if (!before) return on.hovered(...now);
    const [, other] = [...pressed].find(([id]) => id !== event.pointerId) ?? [];
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    pressed.set(event.pointerId, now);
    travelled += apart(now, before);
    if (other) camera.zoom(apart(now, other) / (apart(before, other) || 1), ...other);
    else drag(now[0] - before[0], now[1] - before[1], event.shiftKey || event.buttons & 2);
    on.moved();
  });
  element.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && travelled < CLICK_PX) on.clicked(...pixel(event));
  });
  element.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  element.addEventListener("pointerleave", on.left);
  element.addEventListener("contextmenu", (event) => event.preventDefault());
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), ...pixel(event));
    on.moved();
  });
  element.addEventListener("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) drag(ARROWS[key][0] * STEP_PX, ARROWS[key][1] * STEP_PX, event.shiftKey);
    else if (key in ZOOMS) camera.zoom(ZOOMS[key]);
    else if (key === "0") on.fit();
    else if (key === " ") on.clicked(camera.width / 2, camera.height / 2);
    else return;
    event.preventDefault();
    on.moved();
  });
}
