R"page(
// Storm's nested boxes: tasks in executors in workers.

import { byId, html, meter, nameOf, show } from './dom.js';
import { count, counted, percent, taskRange } from './format.js';

// A large job is summarised, since thousands of boxes would tell nothing and slow the browser.
const MOST_WORKERS = 32;
const MOST_EXECUTORS = 256;
const MOST_TASKS = 6;

export function showWorkers({ workers, components }) {
  const shown = Array.from({ length: Math.min(workers, MOST_WORKERS) }, () => []);
  for (const host of components.filter(({ isChained }) => !isChained)) {
    const members = [host, ...components.filter(each => each.isChained && each.host === host.name)];
    host.executors.forEach(({ worker }, index) => shown[worker]?.push({ members, index }));
  }
  const room = Math.floor(MOST_EXECUTORS / shown.length);
  show(byId('workers'),
    shown.map((executors, number) => worker(number, executors, room)), more(workers - shown.length));
}

const more = number => number > 0 && html('small', { class: 'more' }, `and ${count(number)} more`);

function worker(number, executors, room) {
  const tasks = executors.flatMap(({ members, index }) => members.map(each => each.executors[index].tasks))
    .reduce((sum, each) => sum + each, 0);
  return html('div', { class: 'worker' },
    html('h3', {}, `Worker ${number} `,
      html('small', {}, `${counted(executors.length, 'executor')}, ${counted(tasks, 'task')}`)),
    executors.slice(0, room).map(executor),
    more(executors.length - room));
}

function executor({ members, index }) {
  const { capacity } = members[0].executors[index];
  return html('div', { class: `executor ${members[0].colour}`, title: `Capacity: ${percent(capacity)}` },
    members.map(each => html('div', { class: `member ${each.colour}` }, nameOf(each), tasksOf(each.executors[index]))),
    meter(capacity));
}

function tasksOf(executor) {
  const { first_task_id: first, tasks } = executor;
  const labels = tasks > MOST_TASKS ? [taskRange(executor)] : Array.from({ length: tasks }, (_, i) => first + i);
  return html('span', { class: 'tasks' }, labels.map(label => html('span', { class: 'task' }, label)));
}
)page"
