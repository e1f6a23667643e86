// Numbers and times as people read them. Times are in the browser's own zone.

import { newestTime, state } from "./state.js";

const formatter = (options) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(new Date(time));
};
const CLOCK = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };

export const clock = formatter(CLOCK);
export const day = formatter({ day: "numeric", month: "short", year: "numeric", timeZoneName: "short" });
const [withoutYear, withYear] = [{}, { year: "numeric" }].map((year) => formatter({ day: "numeric", month: "short", ...year, ...CLOCK }));

/** With its year, unless that is the year of the world's newest data. */
export function moment(time) {
  const usual = (state.page === "world" && newestTime()) || Date.now();
  return (new Date(time).getFullYear() === new Date(usual).getFullYear() ? withoutYear : withYear)(time);
}

export const number = (value, digits = 2) => (value + 0).toLocaleString("en", { maximumFractionDigits: digits });
export const score = (value, digits = 4) => value.toLocaleString("en", { maximumSignificantDigits: digits });
export const unit = () => state.overview?.unit ?? "m";
export const isPage = () => unit() === "px";
export const length = (value) => `${number(value, placesFor(value))} ${unit()}`;
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;

/** Two, or more where those would pass for a round limit: 2.996 is not 3. As `figure` in perception/wording.py. */
function placesFor(value) {
  const hundredths = Math.round(value * 100);
  if (hundredths % 10 && hundredths % 25) return 2;
  return [3, 4, 5, 6].find((places) => Number(value.toFixed(places)) !== hundredths / 100) ?? 2;
}

export function duration(seconds) {
  if (seconds < 90) return `${number(seconds, 1)} s`;
  return seconds < 5400 ? `${number(seconds / 60, 0)} min` : `${number(seconds / 3600, 1)} h`;
}

/** An id such as "pallet-7" says what the thing is, and "1042" does not. */
export function idTellsLabel({ id, label }) {
  return label.toLowerCase().split(/[\s_-]+/).some((word) => id.toLowerCase().includes(word));
}

/** The largest of 1, 2 and 5 times a power of ten that is at most `value`. */
export function roundStep(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [5, 2, 1].find((step) => step * power <= value * 1.000001);
}
