/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | false | undefined>} Attributes */

/** One of these in a name would turn the rest of a sentence around. The marks in some locales' dates would not. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

let addressAtFocus = "";
addEventListener("focusin", () => (addressAtFocus = location.hash));

/**
 * Makes an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") setAttribute(element, name, value);
  }
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? inert(child) : child);
  }
  return element;
}

/**
 * Gives `target` these children, but keeps the nodes that it can, so that an update takes away neither the keyboard's
 * focus nor a selection. A child with a `data-key` stays the same node wherever it moves, and never becomes another.
 * @param {Element} target
 * @param {(Child | Child[])[]} children
 */
export function show(target, ...children) {
  patchChildren(target, h("div", {}, ...children));
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no #${id}`);
  return element;
}

/**
 * The present value of one of the theme's colours.
 * @param {string} name
 */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Clears a canvas, and returns a context whose unit is a CSS pixel.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  // The content security policy allows styles only through the object model.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value);
}

/**
 * With escapes as the commands' tables have them.
 * @param {string} text
 */
function inert(text) {
  return text.replace(REORDERING, (character) => `\\u${character.charCodeAt(0).toString(16)}`);
}

/** @param {Node} node */
function identity(node) {
  return `${node.nodeName} ${(node instanceof HTMLElement && node.dataset.key) || ""}`;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function patchChildren(old, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (let child = old.lastChild; child; child = child.previousSibling) {
    const alike = spare.get(identity(child));
    if (alike) alike.push(child);
    else spare.set(identity(child), [child]);
  }
  const wanted = [...fresh.childNodes].map((child) => {
    const kept = spare.get(identity(child))?.pop();
    if (kept) patch(kept, child);
    return kept ?? child;
  });
  for (const child of [...spare.values()].flat()) {
    if (isRowInUse(child)) {
      child.toggleAttribute("data-departed", true);
      wanted.splice(child.sectionRowIndex, 0, child);
    } else {
      child.remove();
    }
  }
  arrange(old, wanted);
}

/**
 * A row that has dropped out of a live list stays for as long as it has the focus, so that Enter opens what was chosen.
 * @param {ChildNode} node
 * @returns {node is HTMLTableRowElement}
 */
function isRowInUse(node) {
  const isKeyedRow = node instanceof HTMLTableRowElement && Boolean(node.dataset.key);
  return isKeyedRow && node.contains(document.activeElement) && addressAtFocus === location.hash;
}

/**
 * Moving a node would take the focus from it, so the others go around that one.
 * @param {Node} parent
 * @param {ChildNode[]} children All that it has, and perhaps more.
 */
function arrange(parent, children) {
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next || child.contains(document.activeElement)) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * @param {ChildNode} old
 * @param {ChildNode} fresh Of the same identity.
 */
function patch(old, fresh) {
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
    for (const name of old.getAttributeNames()) {
      if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) setAttribute(old, name, value);
    }
    patchChildren(old, fresh);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}
