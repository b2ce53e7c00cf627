// Uses the page in Chromium, against the jobs of fixture.cpp. Run it with `check`.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const PATIENCE = 15_000;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
});
after(() => browser.close());

/** Starts a job and makes a page, both of which end with the test. */
async function start(t, ...options) {
  const job = spawn(process.env.FIXTURE, [...options, '--ui', '0'], { stdio: ['ignore', 'ignore', 'pipe'] });
  t.after(() => job.kill('SIGKILL'));
  const exited = once(job, 'exit');
  const url = await new Promise((resolve, reject) => {
    createInterface(job.stderr).on('line', line => line.includes('the page is at') && resolve(line.split(' ').at(-1)));
    exited.then(([code]) => reject(new Error(`the fixture ended with ${code}`)), reject);
  });

  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  t.after(() => page.close());
  page.setDefaultTimeout(PATIENCE);
  const complaints = [];
  page.on('console', message => message.type() === 'error' && complaints.push(message.text()));
  page.on('pageerror', error => complaints.push(error.message));
  page.on('dialog', dialog => complaints.push(`a dialog: ${dialog.message()}`));
  page.on('request', request => request.url().startsWith(new URL(url).origin) || complaints.push(request.url()));

  const texts = selector => page.locator(selector).allTextContents();
  return {
    job, exited, url, page, complaints, texts,
    shows: (selector, wanted) => eventually(async () => assert.deepEqual(await texts(selector), wanted)),
    click: name => page.getByRole('button', { name, exact: true }).click(),
    total: async name => Number((await page.textContent(`dt:text-is("${name}") + dd`)).replaceAll(',', '')),
  };
}

async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

async function assertNoOverlap(page) {
  const boxes = await page.locator('.node, .label').evaluateAll(all => all.map(each => each.getBoundingClientRect()));
  boxes.forEach((a, i) => assert.ok(boxes.slice(0, i).every(
    b => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top)));
}

test('a job is watched, rebalanced, paused and stopped', async t => {
  const { exited, url, page, complaints, texts, shows, click, total } = await start(t);
  const grows = async name => {
    const before = await total(name);
    await eventually(async () => assert.ok(await total(name) > before));
  };
  await page.goto(url);

  await t.test('the numbers are live', async () => {
    await shows('#status', ['active']);
    await grows('Acked');
    await eventually(async () => assert.match(await page.getAttribute('#chart polyline', 'points'), /\d \d/));
    await page.getByText('order 100 has no address').waitFor();
    await eventually(async () => (
      assert.match((await texts('.instrument')).join(), /^cache hits [\d,]+,open windows \d+$/)));
  });

  await t.test('the graph has the groupings and the bottleneck', async () => {
    await shows('.node:has(mark) .name', ['enrich']);
    await shows('.node.chained .name', ['parse']);
    await shows('.label span',
      ['chained', 'shuffle', 'all', 'fields(shop)', 'global', 'large · shuffle', 'errors · shuffle']);
    await assertNoOverlap(page);
  });

  await t.test('typing outlasts a refresh, and a rebalance changes the boxes', async () => {
    const tasksOfEnrich = '.member:has([title=enrich]) .tasks';
    await page.click('#bolts button:has([title=enrich])');
    await shows('.part th', ['[3–5] in worker 0', '[6–8] in worker 1']);
    await shows(tasksOfEnrich, ['345', '678']);
    await page.getByLabel('Workers').fill('3');
    await page.getByRole('spinbutton', { name: 'enrich' }).fill('3');
    await grows('Acked');
    await page.keyboard.press('Enter');
    await shows('#answer', ['3 workers, 11 executors, 17 tasks']);
    await shows(tasksOfEnrich, ['56', '78', '34']);
    await shows('.part th', ['[3–4] in worker 2', '[5–6] in worker 0', '[7–8] in worker 1']);
  });

  await t.test('the form falls back to what the job granted', async () => {
    const field = page.getByRole('spinbutton', { name: 'store' });
    await field.fill('5');
    await click('Rebalance');
    await page.getByText('store gets 1 executor, as it has no more tasks').waitFor();
    assert.equal(await field.inputValue(), '1');
  });

  await t.test('a pause holds the spouts until they are resumed', async () => {
    await click('Pause');
    await shows('#status', ['paused']);
    await shows('dt:text-is("Spout rate") + dd', ['0/s']);
    await click('Resume');
    await shows('#status', ['active']);
    await grows('Spouts emitted');
  });

  await t.test('it fits a phone', async () => {
    await page.setViewportSize({ width: 360, height: 740 });
    await eventually(async () => assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360)));
    await assertNoOverlap(page);
  });

  await t.test('a stop needs a confirmation, and ends the process', async () => {
    await click('Stop');
    await click('Cancel');
    await grows('Spouts emitted');
    await shows('#status', ['active']);
    assert.deepEqual(complaints, []);
    await click('Stop');
    await click('Stop the job');
    await shows('#notice b', ['The job has ended.']);
    assert.deepEqual(await exited, [0, null]);
    assert.deepEqual(complaints.filter(text => !text.includes('net::ERR_')), []);
  });
});

test('names and errors stay text', async t => {
  const { url, page, complaints, shows, click } = await start(t, 'hostile');
  const names = ['constructor', '<script>alert(1)</script>', 'a="b" & \'c\'=1'];
  await page.goto(url);
  for (const view of ['.node', 'table', '#legend', '#counts']) await shows(`${view} .name`, names);
  await shows('.label em', ['<b>stream</b>']);
  await shows('.instrument', ['__proto__ 7', '<i>gauge</i> 2.5']);
  await shows('#errors samp', ['</li><img src=x onerror="alert(1)"> &amp; \uFFFD']);
  assert.equal(await page.locator('body :is(script, img, i)').count(), 0);

  await page.getByRole('spinbutton', { name: names[2] }).fill('2');
  await click('Rebalance');
  await shows('.executor .name', [...names, names[2]]);
  assert.deepEqual(complaints, []);
});

test('without the secret, the page can neither read nor steer', async t => {
  const { job, url, page, shows } = await start(t, 'hostile');
  const [bare] = url.split('#');
  for (const [address, notice] of [[bare, 'The secret is missing.'], [`${bare}#guess`, 'The secret is wrong.']]) {
    await page.goto(address);
    await shows('#notice b', [notice]);
    await shows('button:enabled:visible, .name', []);
  }
  assert.equal(await page.evaluate(async () => (await fetch('kill', { method: 'POST' })).status), 401);
  await page.goto(url);
  await shows('#status', ['active']);

  job.kill('SIGTERM');
  await page.locator('#notice', { hasText: /cannot be reached|has ended/ }).waitFor();
  await shows('header button:enabled', []);
});

test('thousands of tasks are summarised, and a refusal is shown', async t => {
  const { url, page, shows, click, total } = await start(t, 'hostile', '-t', 'a="b" & \'c\'=1=3000');
  await page.goto(url);
  assert.equal(await total('Tasks'), 3002);
  await shows('.task', ['3002', '1', '2–3001']);
  await page.getByLabel('Workers').fill('99999999');
  await click('Rebalance');
  await page.locator('#answer.refused', { hasText: 'topology.workers' }).waitFor();
  await click('Reset');
  assert.equal(await page.getByLabel('Workers').inputValue(), '1');
});

test('forty components do not overlap', async t => {
  const { url, page, complaints } = await start(t, 'hostile');
  // So large a topology would be slow to compile, so this multiplies the parts of a real state.
  await page.route('**/state', async route => {
    const state = await (await route.fetch()).json();
    const components = Array.from({ length: 40 }, (_, i) => (
      { ...state.components[i < 3 ? 0 : 2], name: `part ${i}`, host: `part ${i}` }));
    const streams = components.flatMap(({ name }, i) => i < 3 ? [] : [Math.floor(i / 2) - 1, i - 3].slice(i % 3 ? 0 : 1)
      .map(source => ({ ...state.streams[0], source: `part ${source}`, target: name })));
    await route.fulfill({ json: { ...state, components, streams, errors: [], history: [] } });
  });
  await page.goto(url);
  await eventually(async () => assert.equal(await page.locator('.node').count(), 40));
  await assertNoOverlap(page);
  assert.deepEqual(complaints, []);
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});
