R"page(
// Storm's tables of spouts and bolts.

import { byId, html, meter, nameOf, show, toggles } from './dom.js';
import { count, latency, percent, rate, taskRange } from './format.js';

const MOST_EXECUTORS = 200;
const MOST_INSTRUMENTS = 6; // Until the row is expanded.

// A column is its heading, what that means, and its cell for a component or an executor.
const total = (key, kind = '') => row => html('span', { class: row[key] ? kind : 'zero' }, count(row[key]));
const latencies = (heading, meaning, key) => [[heading, 'mean'], ['p50', 'p50'], ['p99', 'p99']].map(
  ([text, figure]) => [text, `${meaning}: ${figure}`, row => row[key].samples ? latency(row[key][figure]) : '–']);
const sizes = [
  ['Executors', 'Threads', row => row.isChained ? 'chained' : row.executors && count(row.executors.length)],
  ['Tasks', 'Instances', total('tasks')],
];
const output = [
  ['Emitted', 'Calls of emit', total('emitted')],
  ['Transferred', 'Tuples that those delivered', total('transferred')],
];
const outcomes = [
  ['Acked', 'A bolt\'s inputs, or a tracked spout\'s ids', total('acked')],
  ['Failed', 'A bolt\'s inputs, or a tracked spout\'s ids', total('failed', 'bad')],
  ['Errors', 'Exceptions', total('errors', 'bad')],
];
const shares = [
  ['Held back', 'The share of time lost to back pressure, a pause or the pending cap', row => percent(row.held_back)],
  ['Capacity', 'How much of the time its busiest executor works', row => [percent(row.capacity), meter(row.capacity)]],
];
const spoutColumns = [
  ...sizes, ['Rate', 'Tuples emitted', row => rate(row.emit_rate)], ...output, ...outcomes,
  ...latencies('Complete latency', 'From emit to ack', 'complete_latency'), ...shares,
];
const boltColumns = [
  ...sizes, ['Rate', 'Tuples executed', row => rate(row.execute_rate)], ...output,
  ['Executed', 'Tuples taken in', total('executed')], ...outcomes,
  ...latencies('Latency', 'Time to execute one tuple', 'execute_latency'),
  ['Queue', 'Tuples that wait for it', total('queued')], ...shares,
];

const expanded = new Set();
let shown;
for (const id of ['spouts', 'bolts']) toggles(byId(id), expanded, () => showTables(shown));

export function showTables(state) {
  shown = state;
  for (const [id, columns] of [['spouts', spoutColumns], ['bolts', boltColumns]]) {
    show(byId(id),
      html('thead', {}, html('tr', {},
        html('th', {}, 'Name'), columns.map(([heading, title]) => html('th', { title }, heading)))),
      state.components.filter(each => each.is_spout === (id === 'spouts'))
        .map(each => rowsOf(each, columns, each.name === state.bottleneck)));
  }
}

function rowsOf(component, columns, isBottleneck) {
  const isOpen = expanded.has(component.index);
  const row = (kind, heading, figures) => html('tr', { class: kind },
    html('th', { scope: 'row' }, heading), columns.map(([, , cell]) => html('td', {}, cell(figures))));
  const note = (...content) =>
    html('tr', { class: 'note' }, html('td', { colspan: columns.length + 1 }, html('div', {}, content)));
  const upTo = (most, items, each) =>
    [items.slice(0, most).map(each), items.length > most && `and ${count(items.length - most)} more`];

  const [instruments, moreInstruments] = upTo(isOpen ? Infinity : MOST_INSTRUMENTS,
    [...Object.entries(component.counters), ...Object.entries(component.gauges)],
    ([name, value]) => html('span', { class: 'instrument' }, name, ' ', html('b', {}, count(value))));
  const [executors, moreExecutors] = upTo(MOST_EXECUTORS, isOpen ? component.executors : [],
    each => row('part', `[${taskRange(each)}] in worker ${each.worker}`, each));

  const toggle = html('button', { 'data-index': component.index, 'aria-expanded': isOpen }, nameOf(component));
  return html('tbody', { class: isBottleneck ? 'bottleneck' : '' },
    row('whole', toggle, component),
    instruments.length > 0 && note(instruments, moreInstruments),
    executors,
    moreExecutors && note(moreExecutors));
}
)page"
