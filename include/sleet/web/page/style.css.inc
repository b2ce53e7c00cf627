R"page(
:root {
  color-scheme: light dark;
  --page: light-dark(#f4f6f9, #0d1117);
  --card: light-dark(#ffffff, #161b23);
  --inset: light-dark(#f7f9fb, #11161d);
  --line: light-dark(#e1e6ed, #2a313d);
  --edge: light-dark(#9aa7b8, #5d6a7d);
  --text: light-dark(#1a2230, #e4e9f0);
  --muted: light-dark(#626f82, #939fb1);
  --accent: light-dark(#2563d9, #6ba1ff);
  --good: light-dark(#15803d, #4cc47c);
  --warning: light-dark(#b26205, #e9ac45);
  --bad: light-dark(#d12f3f, #ff7b84);
  --shadow: 0 1px 2px light-dark(#1a223012, #0006);
  --pad: clamp(12px, 2vw, 20px);
}

/* Components' colours. Red is kept for trouble. */
.colour0 { --colour: #3b82f6; }
.colour1 { --colour: #14b8a6; }
.colour2 { --colour: #8b5cf6; }
.colour3 { --colour: #f59e0b; }
.colour4 { --colour: #ec6cb0; }
.colour5 { --colour: #65b32e; }
.colour6 { --colour: #22b8e6; }
.colour7 { --colour: #b9814f; }
.colour8 { --colour: #c45ae0; }
.colour9 { --colour: #b0a820; }
.system { --colour: #8793a5; }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -1px; }
h1, h2, h3, p, dl, dd, ol { margin: 0; }
b, h1, h2, h3 { font-weight: 600; }
small { font-size: 12px; font-weight: 400; color: var(--muted); }

body {
  max-width: 1680px;
  margin: 0 auto;
  padding: 0 var(--pad) 24px;
  background: var(--page);
  color: var(--text);
  font: 13px/1.4 Inter, system-ui, sans-serif;
  font-variant-numeric: tabular-nums;
}

/* The frame */

header { display: flex; align-items: center; gap: 10px; padding: 14px 0; }
h1 { font-size: 20px; letter-spacing: -0.01em; }
.logo { flex: none; width: 26px; stroke: var(--accent); stroke-width: 3; stroke-linecap: round; }

#status {
  padding: 2px 10px;
  border-radius: 12px;
  background: color-mix(in srgb, currentColor 12%, transparent);
  color: var(--muted);
  font-weight: 500;
  white-space: nowrap;
  &.active { color: var(--good); }
  &.paused, &.stopping, &.unreachable { color: var(--warning); }
  &.failed, &.aborted, &.secret { color: var(--bad); }
}

.notice {
  position: sticky;
  top: 8px;
  z-index: 3;
  margin-bottom: 14px;
  padding: 14px var(--pad);
  border: 1px solid color-mix(in srgb, var(--warning) 45%, var(--card));
  border-radius: 10px;
  background: color-mix(in srgb, var(--warning) 10%, var(--card));
  font-size: 14px;
}

main { display: grid; grid-template-columns: minmax(0, 1fr) 380px; gap: 14px; }
main > * { grid-column: 1 / -1; min-width: 0; }
main.stale { opacity: 0.65; filter: saturate(0.3); }
@media (min-width: 960px) {
  .major { grid-column: 1; }
  .minor { grid-column: 2; }
}
@media (max-width: 959px) {
  main { grid-template-columns: minmax(0, 1fr); }
}

.card { border: 1px solid var(--line); border-radius: 10px; background: var(--card); box-shadow: var(--shadow); }
section { display: flex; flex-direction: column; overflow: hidden; }
h2 { padding: 12px var(--pad) 10px; font-size: 14px; overflow-wrap: anywhere; }
h2 small { margin-left: 8px; }
#verdict b { color: var(--bad); }
.scrolls { overflow: auto; }

#totals {
  display: flex;
  flex-wrap: wrap;
  gap: 10px 24px;
  padding: 12px var(--pad);
  @media (max-width: 859px) { display: grid; grid-template-columns: repeat(3, auto); column-gap: 12px; }
  div { flex: auto; overflow-wrap: anywhere; }
  dt { color: var(--muted); font-size: 12px; }
  dd { font-size: clamp(17px, 2vw, 21px); font-weight: 600; letter-spacing: -0.02em; }
}

/* Small parts */

h1, .name, .node > small, .label > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.row { display: flex; align-items: baseline; gap: 8px; }
.row > small { flex: none; }
.row > small:last-child { margin-left: auto; }

.name { font-weight: 500; }
.name::before {
  content: "";
  display: inline-block;
  width: 8px;
  height: 8px;
  margin-right: 6px;
  border-radius: 50%;
  background: var(--colour);
}

.meter {
  --fill: var(--accent);
  display: block;
  height: 4px;
  border-radius: 2px;
  background: linear-gradient(to right, var(--fill) calc(100% * var(--share)), #8793a538 0);
  &.high { --fill: var(--warning); }
  &.full { --fill: var(--bad); }
}

/* Controls */

button, input { color: inherit; font: inherit; }
button { padding: 0; border: 0; background: none; cursor: pointer; }
button:disabled { opacity: 0.45; cursor: default; }

.actions { display: flex; justify-content: end; gap: 8px; margin-left: auto; }
.actions button {
  --tone: var(--text);
  padding: 6px 14px;
  border: 1px solid var(--line);
  border-radius: 7px;
  background: var(--card);
  box-shadow: var(--shadow);
  color: var(--tone);
  font-weight: 500;
  outline-offset: 1px;
  &.primary { --tone: var(--accent); border-color: var(--tone); background: var(--tone); color: var(--card); }
  &.danger { --tone: var(--bad); }
  &:enabled:hover { border-color: var(--tone); }
}

form { display: flex; flex-direction: column; gap: 8px; padding-bottom: 14px; }
form .actions { padding: 0 var(--pad); }
#counts { max-height: 420px; padding: 0 var(--pad); overflow: auto; }
label { display: flex; align-items: center; gap: 10px; padding: 2px 0; }
label small { flex: none; margin-left: auto; }
input {
  flex: none;
  width: 68px;
  padding: 2px 4px 2px 8px;
  border: 1px solid var(--line);
  border-radius: 6px;
  background: var(--inset);
  &.edited { border-color: var(--accent); color: var(--accent); font-weight: 600; }
  &:invalid { border-color: var(--bad); }
}

#answer {
  position: fixed;
  inset: auto 0 20px;
  z-index: 3;
  width: fit-content;
  max-width: min(640px, 92vw);
  margin: auto;
  border-radius: 8px;
  background: var(--text);
  color: var(--card);
  font-size: 14px;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
  cursor: pointer;
  &:not(:empty) { padding: 10px 18px; box-shadow: 0 6px 24px #0005; }
  &.refused { background: var(--bad); }
}

dialog {
  width: 400px;
  padding: 20px;
  color: inherit;
  h2 { padding: 0; font-size: 16px; }
  p { margin: 8px 0 18px; color: var(--muted); }
  &::backdrop { background: #0d111799; }
}

/* The graph */

#graph { padding: 8px var(--pad) 22px; }
.canvas { position: relative; margin: auto; }
.canvas > svg { display: block; overflow: visible; }
.node, .label { position: absolute; display: flex; flex-direction: column; background: var(--card); }

.edge {
  fill: none;
  stroke: var(--edge);
  &.named { stroke-dasharray: 5 4; }
  &.chained { stroke: var(--accent); }
  .head { fill: var(--edge); stroke: none; }
  &.chained .head { fill: var(--accent); }
}

.label {
  justify-content: center;
  min-width: 54px;
  max-width: 150px;
  padding: 0 4px;
  border-radius: 6px;
  font-size: 11px;
  line-height: 15px;
  text-align: center;
  span { color: var(--muted); }
  em { color: var(--accent); font-style: normal; }
}

.node {
  justify-content: space-between;
  padding: 8px 11px 10px;
  border: 1px solid color-mix(in srgb, var(--edge) 65%, var(--card));
  border-radius: 9px;
  box-shadow: var(--shadow);
  line-height: 1.3;
  .name { font-size: 14px; font-weight: 600; }
  small { font-size: 11px; }
  b { font-size: 15px; }
  &.spout { background: color-mix(in srgb, var(--accent) 7%, var(--card)); }
  &.chained { border-style: dashed; border-color: var(--accent); }
  &.bottleneck { border-color: var(--bad); box-shadow: 0 0 0 4px color-mix(in srgb, var(--bad) 18%, transparent); }
}

mark {
  position: absolute;
  top: -9px;
  right: -6px;
  padding: 1px 7px;
  border-radius: 8px;
  background: var(--bad);
  color: var(--card);
  font-size: 11px;
  font-weight: 600;
}

/* Workers, executors and tasks */

#workers {
  display: grid;
  flex: 1;
  grid-template-columns: repeat(auto-fit, minmax(min(210px, 100%), 1fr));
  gap: 10px;
  max-height: 620px;
  padding: 0 var(--pad) 16px;
  overflow: auto;
}

.worker {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(146px, 1fr));
  align-content: start;
  gap: 8px;
  padding: 10px;
  border: 1px solid var(--line);
  border-radius: 9px;
  background: var(--inset);
  h3 { grid-column: 1 / -1; font-size: 13px; }
  h3 small { margin-left: 4px; }
}

.executor {
  display: flex;
  flex-direction: column;
  gap: 6px;
  padding: 7px 8px 8px;
  border: 1px solid color-mix(in srgb, var(--colour) 45%, var(--card));
  border-radius: 7px;
  background: color-mix(in srgb, var(--colour) 6%, var(--card));
  .meter { margin-top: auto; }
}

.member { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 4px; }
.tasks { display: flex; flex-wrap: wrap; gap: 3px; }
.task {
  min-width: 20px;
  padding: 0 3px;
  border-radius: 4px;
  background: color-mix(in srgb, var(--colour) 26%, var(--card));
  font-size: 11px;
  line-height: 18px;
  text-align: center;
}
.more { align-self: center; }

/* Tables */

table { width: 100%; border-spacing: 0; white-space: nowrap; }
th, td { padding: 6px; font-weight: 400; text-align: right; }
thead th { padding-top: 0; color: var(--muted); font-size: 12px; }
tbody, thead { background: var(--card); }
tbody:hover { background: var(--inset); }
tbody.bottleneck { background: color-mix(in srgb, var(--bad) 6%, var(--card)); }
tr { background: inherit; }
tr > :last-child { padding-right: var(--pad); }
th:first-child { position: sticky; left: 0; padding-left: var(--pad); background: inherit; text-align: left; }
td .meter { display: inline-block; width: 48px; margin-left: 8px; vertical-align: middle; }
.zero { color: var(--muted); }
.bad { color: var(--bad); }

.whole > * { border-top: 1px solid var(--line); }
.whole button { display: flex; align-items: center; gap: 10px; width: 100%; max-width: min(260px, 36vw); }
.whole button::before {
  content: "";
  flex: none;
  width: 6px;
  height: 6px;
  border: solid var(--muted);
  border-width: 0 1.5px 1.5px 0;
  rotate: -45deg;
}
.whole button[aria-expanded="true"]::before { rotate: 45deg; }

.part, .note { color: var(--muted); font-size: 12px; }
.part > *, .note > * { padding-top: 0; }
.part > :first-child, .note > :first-child { padding-left: calc(var(--pad) + 30px); }
.note div { display: flex; flex-wrap: wrap; gap: 2px 18px; text-align: left; white-space: normal; }
.instrument { overflow-wrap: anywhere; }
.instrument b { color: var(--text); font-weight: 500; }

/* Throughput and errors */

#chart {
  width: calc(100% - 16px);
  height: 190px;
  margin: 0 8px;
  overflow: visible;
  text-anchor: middle;
  line { stroke: var(--line); }
  text { fill: var(--muted); font-size: 11px; }
  polyline { fill: none; stroke: var(--colour); stroke-width: 1.75; stroke-linejoin: round; }
  circle { fill: var(--colour); }
}

#legend {
  display: flex;
  flex-wrap: wrap;
  gap: 4px 8px;
  padding: 8px var(--pad) 14px;
  button { display: flex; align-items: baseline; gap: 6px; max-width: 240px; }
  small { flex: none; min-width: 46px; text-align: left; }
  [aria-pressed="false"] { opacity: 0.4; }
}

#errors {
  flex: 1 0 0;
  min-height: 220px;
  padding: 0;
  overflow: auto;
  list-style: none;
  li { padding: 7px var(--pad); border-top: 1px solid var(--line); }
  samp { color: var(--bad); font: 12px ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
  &:empty { display: grid; place-content: center; min-height: 60px; }
  &:empty::before { content: "No errors"; color: var(--muted); }
}
)page"
