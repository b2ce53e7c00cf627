R"page(
// Rebalance, pause and stop.

import { byId, html, nameOf, show } from './dom.js';
import { counted } from './format.js';

const [form, pause, stop, dialog, answer] = ['rebalance', 'pause', 'stop', 'confirm', 'answer'].map(byId);
const [reset, submit] = form.querySelectorAll('button');
const busy = new Set(); // The buttons whose command is under way.
let fields; // Made once, so that no refresh disturbs the typing.
let status;
let answerTimer;

/** `post(verb, fields)` sends a command, and resolves to `{ok, text}`. */
export function connectControls(post) {
  async function command(button, verb, values = []) {
    busy.add(button);
    enableControls(status);
    const { ok, text } = await post(verb, values);
    busy.delete(button);
    enableControls(status);
    answer.textContent = text.trim();
    answer.className = ok ? '' : 'refused';
    clearTimeout(answerTimer);
    if (ok) answerTimer = setTimeout(() => answer.replaceChildren(), 8000);
    return ok;
  }

  pause.addEventListener('click', () => command(pause, status === 'inactive' ? 'activate' : 'deactivate'));
  stop.addEventListener('click', () => dialog.showModal());
  byId('cancel').addEventListener('click', () => dialog.close());
  byId('kill').addEventListener('click', () => {
    dialog.close();
    command(stop, 'kill');
  });
  answer.addEventListener('click', () => answer.replaceChildren());

  form.addEventListener('input', ({ target }) => setEdited(fields.find(({ input }) => input === target), true));
  form.addEventListener('reset', event => {
    event.preventDefault();
    for (const field of fields) setEdited(field, false);
  });
  // Only what was edited is sent, so as not to undo a rebalance from elsewhere.
  form.addEventListener('submit', async event => {
    event.preventDefault();
    const sent = new Map(fields.filter(({ isEdited }) => isEdited).map(field => [field, field.input.valueAsNumber]));
    const values = [...sent].map(([{ name }, number]) => name ? ['e', `${name}=${number}`] : ['n', number]);
    if (!await command(submit, 'rebalance', values)) return;
    for (const [field, number] of sent) if (field.input.valueAsNumber === number) setEdited(field, false);
  });
}

function setEdited(field, isEdited) {
  field.isEdited = isEdited;
  field.input.classList.toggle('edited', isEdited);
  if (!isEdited) field.input.value = field.current;
  enableControls(status);
}

function addField(name, label, hint) {
  const input = html('input', { type: 'number', min: 1, required: '' });
  byId('counts').append(html('label', {}, label, html('small', {}, hint), input));
  return { name, input };
}

export function showCounts({ workers, components }) {
  const hosts = components.filter(({ isChained }) => !isChained);
  fields ??= [
    addField('', html('b', {}, 'Workers'), ''),
    ...hosts.map(each => addField(each.name, nameOf(each), `executors for ${counted(each.tasks, 'task')}`)),
  ];
  [workers, ...hosts.map(({ executors }) => executors.length)].forEach((current, i) => {
    const field = fields[i];
    if (!field.isEdited && field.current !== current) field.input.value = current;
    field.current = current;
  });
}

export function enableControls(newStatus) {
  status = newStatus;
  const isRunning = status === 'active' || status === 'inactive';
  const isStopping = status === 'stopping';
  const isEdited = fields?.some(field => field.isEdited);
  pause.disabled = busy.has(pause) || !isRunning;
  stop.disabled = busy.has(stop) || !(isRunning || isStopping);
  submit.disabled = busy.has(submit) || !(isRunning || isStopping) || !isEdited;
  reset.disabled = !isEdited;
  if (stop.disabled) dialog.close();

  const verb = isStopping ? 'Abort' : 'Stop';
  show(pause, status === 'inactive' ? 'Resume' : 'Pause');
  show(stop, verb);
  show(byId('kill'), `${verb} the job`);
  show(byId('question'), `${verb} this job?`);
  show(byId('consequence'), isStopping ? 'It is still draining. An abort ends it at once, and drops what is under way.'
    : 'Its spouts stop, all that they have emitted is processed, and it ends. It cannot be resumed.');
}
)page"
