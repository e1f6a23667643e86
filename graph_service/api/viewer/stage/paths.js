// SVG paths of what lies in the world.

export const pathOf = (pixels) => `M${pixels.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

export const line = (camera, points) => pathOf(points.map((point) => camera.project(point)));

/** From [x, y] pairs on the floor. */
export const floorLine = (camera, pairs) => line(camera, pairs.map(([x, y]) => ({ x, y })));

export const rectangle = (camera, west, south, east, north) =>
  `${floorLine(camera, [[west, south], [east, south], [east, north], [west, north]])}Z`;

/** A zone's rings, or its one line. */
export function linesOf({ type, coordinates }) {
  return type === "LineString" ? [coordinates] : type === "Polygon" ? coordinates : coordinates.flat();
}

/** The attributes of an <ellipse> that is a circle lying level. */
export function disc(camera, centre, radiusPx) {
  const [cx, cy] = camera.project(centre);
  return { cx, cy, rx: radiusPx, ry: radiusPx * Math.cos(camera.tilt) };
}
