R"page(
// Numbers as text.

const UNITS = [[1, 's'], [1e-3, 'ms'], [1e-6, 'µs'], [1e-9, 'ns']];
const exact = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
const rounded = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** JSON has null for what is not finite. */
export const count = number => number === null ? '–' : exact.format(number);
export const brief = number => rounded.format(number).replace('K', 'k');
export const rate = number => `${brief(number)}/s`;
export const percent = share => `${Math.round(100 * share)}%`;
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const taskRange = ({ first_task_id: first, tasks }) => tasks > 1 ? `${first}–${first + tasks - 1}` : `${first}`;

export function latency(seconds) {
  const [size, unit] = UNITS.find(([least]) => seconds >= 0.9995 * least) ?? UNITS.at(-1);
  return `${Number((seconds / size).toPrecision(3))} ${unit}`;
}

/** As in 0:07, 1:02:03 and 2d 1:02:03. */
export function clock(seconds) {
  const [days, hours, minutes, rest] = [seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60]
    .map(Math.floor);
  const two = number => String(number).padStart(2, '0');
  return `${days ? `${days}d ` : ''}${days || hours ? `${hours}:${two(minutes)}` : minutes}:${two(rest)}`;
}
)page"
