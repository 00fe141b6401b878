// Charts made of ordinary elements. Labels and values are a real list, which the theme lays over the drawing.

/** @typedef {{label: unknown, value: number}} Row A missing value is NaN. */

const MOST_ROWS = 50;
const MOST_SLICES = 8;
const MOST_SHOWN_POINTS = 4;
const MOST_POINTS_ALL_SHOWN = 7;

const known = ({ value }) => Number.isFinite(value);
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const sum = (rows) => rows.reduce((total, { value }) => total + (value || 0), 0);

function plainNumber(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 0.01)) return String(Number(value.toPrecision(3)).toExponential());
  return (value || 0).toLocaleString("en-US", { maximumFractionDigits: 2 });
}

/** @returns the least and greatest value, and where a value stands between them, from 0 to 1 */
function scale(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  // Halves, because the distance between two huge numbers can overflow.
  return { low, high, place: (value) => (value / 2 - low / 2) / (high / 2 - low / 2) };
}

/** At most `most` of the items, evenly spaced, with the first and the last among them. */
function sampled(items, most) {
  const step = Math.ceil((items.length - 1) / (most - 1)) || 1;
  const last = items.length - 1;
  return items.filter((_, at) => at === last || (at % step === 0 && last - at >= step * 0.75));
}

function bar(html, all, print) {
  const rows = all.slice(0, MOST_ROWS);
  const { place } = scale([0, ...rows.filter(known).map(({ value }) => value)]);
  const row = ({ label, value }) => {
    const [from, to] = [Math.min(value, 0), Math.max(value, 0)].map((end) => place(end) || 0);
    const style = { "--from": percent(from), "--size": percent(to - from) };
    return html`<li class=${value < 0 ? "negative" : null} style=${style}><span>${label}</span><b>${print(value)}</b></li>`;
  };
  const more = all.length > rows.length && html`<figcaption>… +${all.length - rows.length}</figcaption>`;
  return html`<figure data-chart="bar"><ul>${rows.map(row)}</ul>${more}</figure>`;
}

function line(html, rows, print) {
  const points = rows.map((row, at) => ({ ...row, x: rows.length > 1 ? at / (rows.length - 1) : 0.5 })).filter(known);
  const { low, high, place } = scale(points.map(({ value }) => value));
  const height = (value) => (low === high ? 0.5 : place(value));
  const path = points
    .map(({ x, value }) => `${Math.round(1000 * x)},${Math.round(1000 - 1000 * height(value))}`)
    .join(" ");
  const [start, end] = [points[0], points.at(-1)].map(({ x }) => `${Math.round(1000 * x)},1150`);
  const listed = sampled(points, MOST_ROWS);
  const shown = new Set(listed.length > MOST_POINTS_ALL_SHOWN ? sampled(listed, MOST_SHOWN_POINTS) : listed);
  const point = (each) =>
    html`<li class=${shown.has(each) ? null : "minor"} style=${{ "--x": percent(each.x), "--y": percent(height(each.value)) }}>
      <span>${each.label}</span><b>${print(each.value)}</b></li>`;
  const range = shown.size < points.length ? `↓ ${print(low)}   ↑ ${print(high)}` : null;
  return html`<figure data-chart="line" data-range=${range}>
    <svg viewBox="0 0 1000 1000" preserveAspectRatio="none" aria-hidden="true">
      <polygon points="${start} ${path} ${end}" /><polyline points=${path} /></svg>
    <ul style=${{ "--shown": shown.size }}>${listed.map(point)}</ul></figure>`;
}

/** The largest rows, and one more that holds all the others. */
function slicesOf(rows) {
  if (rows.length <= MOST_SLICES) return rows;
  const ranked = rows.toSorted((a, b) => (b.value || 0) - (a.value || 0));
  const others = ranked.splice(MOST_SLICES - 1);
  return [...ranked, { label: `… +${others.length}`, value: sum(others) }];
}

function donut(html, rows, print) {
  const total = sum(rows);
  // Such values are not shares of a whole.
  if (total === Infinity || rows.some(({ value }) => value < 0)) return bar(html, rows, print);
  const slices = slicesOf(rows);
  const arc = ({ value }, at) =>
    html`<circle r="42" pathLength="1" stroke-dasharray="${(value / total || 0).toFixed(4)} 2"
      stroke-dashoffset=${(-sum(slices.slice(0, at)) / total || 0).toFixed(4)} style=${{ "--slice": at }} />`;
  const entry = ({ label, value }, at) =>
    html`<li style=${{ "--slice": at }}><span>${label}</span><b>${print(value)}</b></li>`;
  const middle = print(total);
  return html`<figure data-chart="donut">
    <div><svg viewBox="-50 -50 100 100" aria-hidden="true"><circle r="42" />${slices.map(arc)}</svg>
      <strong style=${{ "--letters": middle.length }}>${middle}</strong></div>
    <ul>${slices.map(entry)}</ul></figure>`;
}

/** @returns {Row} */
function toRow({ label, value }) {
  const number = typeof value === "string" && value.trim() ? Number(value) : value;
  return { label, value: Number.isFinite(number) ? number : NaN };
}

const KINDS = new Map(Object.entries({ bar, line, donut }));

/**
 * @param html the screen's own template tag
 * @param {string} kind
 * @param {{label: unknown, value: unknown}[]} data
 * @param {(value: number) => string} format
 */
export function drawChart(html, kind, data, format = plainNumber) {
  if (!KINDS.has(kind) || !Array.isArray(data) || typeof format !== "function") {
    throw new TypeError('Write chart("bar", "line" or "donut", [{label, value}]), and optionally (value) => text');
  }
  const rows = data.map(toRow);
  if (!rows.some(known)) return html`<figure class="empty" data-icon="chart" />`;
  return KINDS.get(kind)(html, rows, (value) => (Number.isFinite(value) ? String(format(value)) : "–"));
}
