R"page(
// Asks the job for its state each second, and shows it.

import { showChart } from './chart.js';
import { connectControls, enableControls, showCounts } from './controls.js';
import { byId, html, nameOf, show } from './dom.js';
import { clock, count, latency, rate } from './format.js';
import { showGraph } from './graph.js';
import { showTables } from './tables.js';
import { showWorkers } from './workers.js';

const COLOURS = 10;
const ADDRESS = 'Open the whole address that the program printed, with the part after the #.';
const NOTICES = {
  'no secret': ['The secret is missing.', ADDRESS],
  'wrong secret': ['The secret is wrong.', `${ADDRESS} Each run has a new one.`],
  unreachable: ['The job cannot be reached.', 'It may have ended. This page keeps trying.'],
  gone: ['The job has ended.', 'These figures are the last that it sent.'],
  ended: ['The job has ended.', 'Rates and latencies are of its whole run.'],
  aborted: ['The job was aborted.', 'Rates and latencies are of its whole run.'],
  failed: ['The job has failed.', 'Rates and latencies are of its whole run.'],
};
const WORDS = { inactive: 'paused', gone: 'ended' };

const secret = location.hash.slice(1);
const main = document.querySelector('main');
let state;
let wasStopping = false;
let latestRequest = 0;
let timer;

const ask = (path, options) => fetch(path, { ...options, headers: { Authorization: `Bearer ${secret}` } });

async function readState() {
  try {
    const response = await ask('state', { signal: AbortSignal.timeout(5000) });
    if (response.ok) return await response.json();
    return { status: response.status === 401 ? 'wrong secret' : 'unreachable' };
  } catch (error) {
    // The server usually goes with the job, before it could say that this has ended.
    return { status: wasStopping && error.name !== 'TimeoutError' ? 'gone' : 'unreachable' };
  }
}

async function refresh() {
  const request = ++latestRequest;
  clearTimeout(timer);
  const reply = await readState();
  if (request !== latestRequest) return;
  wasStopping ||= reply.status === 'stopping';
  if (reply.status === 'unreachable' || !NOTICES[reply.status]) timer = setTimeout(refresh, 1000);
  if (reply.components) {
    state = annotate(reply);
    render();
  }
  main.classList.toggle('stale', !reply.components);
  showStatus(reply.status);
}

async function post(verb, fields) {
  let answer;
  try {
    const response = await ask(verb, { method: 'POST', body: new URLSearchParams(fields) });
    answer = { ok: response.ok, text: await response.text() };
    wasStopping ||= response.ok && verb === 'kill';
  } catch {
    answer = { ok: false, text: 'The job did not answer.' };
  }
  await refresh();
  return answer;
}

/** Adds what several views need. `own` leaves out the ackers. */
function annotate(reply) {
  const own = reply.components.filter(({ name }) => name !== '__acker');
  reply.components.forEach((each, index) => Object.assign(each, {
    index,
    colour: own.includes(each) ? `colour${index % COLOURS}` : 'system',
    isChained: each.host !== each.name,
  }));
  return { ...reply, own };
}

function render() {
  main.hidden = false;
  show(byId('name'), state.name);
  for (const view of [showTotals, showGraph, showWorkers, showCounts, showTables, showErrors, showChart]) view(state);
}

function showStatus(status) {
  const word = WORDS[status] ?? status;
  const [headline, advice] = NOTICES[status] ?? [];
  document.title = `${state?.name ?? 'sleet'} · ${word}`;
  show(byId('status'), word);
  byId('status').className = word;
  byId('notice').hidden = !headline;
  show(byId('notice'), html('b', {}, headline), ' ', advice);
  enableControls(status);
}

function showTotals({ uptime, workers, executors, tasks, own }) {
  const spouts = own.filter(each => each.is_spout);
  const sum = (items, figure) => items.reduce((total, each) => total + figure(each), 0);
  const samples = sum(spouts, each => each.complete_latency.samples);
  const time = sum(spouts, ({ complete_latency: { samples, mean } }) => samples * mean);
  show(byId('totals'), [
    ['Uptime', clock(uptime)],
    ['Spout rate', rate(sum(spouts, each => each.emit_rate))],
    ['Spouts emitted', count(sum(spouts, each => each.emitted))],
    ['Acked', count(sum(spouts, each => each.acked))],
    ['Failed', count(sum(spouts, each => each.failed))],
    ['Complete latency', samples ? latency(time / samples) : '–'],
    ['Workers', count(workers)],
    ['Executors', count(executors)],
    ['Tasks', count(tasks)],
  ].map(([term, value]) => html('div', {}, html('dt', {}, term), html('dd', {}, value))));
}

function showErrors({ errors, components }) {
  const list = byId('errors');
  // The list holds still while someone copies from it.
  if (!getSelection().isCollapsed && list.contains(getSelection().anchorNode)) return;
  show(list, errors.toReversed().map(({ uptime, component, task_index, message }) => {
    const culprit = components.find(({ name }) => name === component);
    const task = culprit && `task ${culprit.executors[0].first_task_id + task_index}`;
    return html('li', {},
      html('div', { class: 'row' },
        culprit && nameOf(culprit), html('small', {}, task), html('small', { title: 'Uptime' }, clock(uptime))),
      html('samp', {}, message));
  }));
}

// A browser does not load the page again when only the secret changes.
addEventListener('hashchange', () => location.reload());
addEventListener('resize', () => state && render());
connectControls(post);
if (secret) refresh();
else showStatus('no secret');
)page"
