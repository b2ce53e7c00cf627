R"page(
// Builds and updates elements. A string only ever becomes a text node, so no name can turn into markup.

export const byId = id => document.getElementById(id);

const nodes = children => children.flat(Infinity).filter(child => child || child === 0)
  .map(child => child instanceof Node ? child : new Text(child));

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) setAttribute(element, name, value);
  element.append(...nodes(children));
  return element;
}

/** The page's security policy refuses the attribute `style`, but not the property. */
function setAttribute(element, name, value) {
  if (name === 'style') element.style.cssText = value;
  else if (value !== undefined) element.setAttribute(name, value);
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Changes only what differs, so that focus, hovering and a click under way survive a refresh. */
export function show(parent, ...children) {
  const wanted = nodes(children);
  const present = [...parent.childNodes];
  for (const surplus of present.slice(wanted.length)) surplus.remove();
  wanted.forEach((fresh, i) => {
    const old = present[i];
    if (!old) parent.append(fresh);
    else if (old.nodeName !== fresh.nodeName) old.replaceWith(fresh);
    else if (!(old instanceof Text)) update(old, fresh);
    else if (old.data !== fresh.data) old.data = fresh.data;
  });
}

function update(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  show(old, [...fresh.childNodes]);
}

/** A component's name, after a dot in its colour. */
export const nameOf = ({ name, colour }) => html('span', { class: `name ${colour}`, title: name }, name);

export function meter(share) {
  const level = share >= 0.9 ? 'full' : share >= 0.7 ? 'high' : '';
  return html('span', { class: `meter ${level}`, style: `--share: ${share.toFixed(2)}` });
}

/** Calls `changed` after a click on a button with `data-index` has put that into `set`, or taken it out. */
export function toggles(parent, set, changed) {
  parent.addEventListener('click', ({ target }) => {
    const index = target.closest('button')?.dataset.index;
    if (index === undefined) return;
    if (!set.delete(Number(index))) set.add(Number(index));
    changed();
  });
}
)page"
