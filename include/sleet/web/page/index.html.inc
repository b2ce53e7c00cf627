R"page(
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>sleet</title>
  <link rel="icon" href="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'%3E%3Cpath
    d='M9 4 4 14M16 4 8 20M21 8l-5 10' stroke='%233b78e7' stroke-width='3' stroke-linecap='round'/%3E%3C/svg%3E">
  <link rel="stylesheet" href="style.css">
  <script type="module" src="script.js"></script>
</head>
<body>
  <header>
    <svg class="logo" viewBox="0 0 24 24" role="img" aria-label="sleet"><path d="M9 4 4 14M16 4 8 20M21 8l-5 10"/></svg>
    <h1 id="name">sleet</h1>
    <span id="status">connecting</span>
    <div class="actions">
      <button id="pause" disabled>Pause</button>
      <button id="stop" class="danger" disabled>Stop</button>
    </div>
  </header>

  <noscript><p class="notice">This page needs JavaScript.</p></noscript>
  <p id="notice" class="notice" role="alert" hidden></p>

  <main hidden>
    <dl id="totals" class="card"></dl>

    <section class="card">
      <h2>Topology <small id="verdict"></small></h2>
      <div id="graph" class="scrolls" tabindex="0"></div>
    </section>

    <section class="card major">
      <h2>Workers <small>Each executor is a thread, and runs the tasks that are numbered in it.</small></h2>
      <div id="workers"></div>
    </section>

    <section class="card minor">
      <h2>Rebalance <small>Tasks move with their state.</small></h2>
      <form id="rebalance">
        <div id="counts"></div>
        <div class="actions">
          <button type="reset" disabled>Reset</button>
          <button type="submit" class="primary" disabled>Rebalance</button>
        </div>
      </form>
    </section>

    <section class="card">
      <h2>Spouts <small>Counts are since the start. Rates, latencies and shares are of the last seconds.</small></h2>
      <div class="scrolls"><table id="spouts"></table></div>
    </section>

    <section class="card">
      <h2>Bolts</h2>
      <div class="scrolls"><table id="bolts"></table></div>
    </section>

    <section class="card major">
      <h2>Throughput <small>Tuples a second that spouts emit and bolts execute, by uptime.</small></h2>
      <svg id="chart" role="img" aria-label="Throughput over time"></svg>
      <div id="legend"></div>
    </section>

    <section class="card minor">
      <h2>Recent errors</h2>
      <ol id="errors" tabindex="0"></ol>
    </section>
  </main>

  <output id="answer" title="Click to dismiss"></output>

  <dialog id="confirm" class="card" aria-labelledby="question">
    <h2 id="question"></h2>
    <p id="consequence"></p>
    <div class="actions">
      <button id="cancel" autofocus>Cancel</button>
      <button id="kill" class="danger primary"></button>
    </div>
  </dialog>
</body>
</html>
)page"
