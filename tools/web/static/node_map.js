import { linkTo } from "./address.js";
import { colour, freshContext, h, show } from "./dom.js";
import { amount, counted, percent } from "./format.js";
import { load, usedOn } from "./node_parts.js";
import { legend } from "./parts.js";

const HEIGHT_AIMED_AT = 260;
const FULL = 0.95;
const HINT = "Each square is a node. Point at one or use the arrow keys; a click or Enter shows its pods.";

/** A square for each node, on a canvas so that thousands stay quick. The table holds the same as text. */
export class NodeMap {
  /** @type {ClusterNode[]} */
  #nodes = [];
  #resource = "";
  #pitch = 1;
  #columns = 1;
  /** By name, so that it stays the same node when the order changes. */
  #chosen = "";
  #canvas = h("canvas", { class: "map", role: "application", tabindex: "0" });
  #cursor = h("i", { class: "cursor" });
  #caption = h("p", { class: "pointed muted", "aria-live": "polite" }, HINT);

  constructor() {
    const key = legend(
      [{ class: "scale" }, "Idle to busy"],
      [{ class: "full" }, `${FULL * 100}% or more`],
      [{ class: "cordoned" }, "Cordoned"],
    );
    const board = h("div", { class: "board" }, this.#canvas, this.#cursor);
    this.element = h("section", { class: "card" }, board, key, this.#caption);
    this.#canvas.addEventListener("pointermove", (event) => this.#choose(this.#nodeAt(event)?.nodeID));
    this.#canvas.addEventListener("click", (event) => openNode(this.#nodeAt(event)?.nodeID));
    this.#canvas.addEventListener("focus", () => this.#choose(this.#chosen || this.#nodes[0]?.nodeID));
    this.#canvas.addEventListener("keydown", (event) => this.#press(event));
  }

  /**
   * @param {ClusterNode[]} nodes
   * @param {string} resource
   */
  show(nodes, resource) {
    this.#nodes = nodes;
    this.#resource = resource;
    this.element.hidden = nodes.length === 0;
    const width = this.#canvas.clientWidth;
    const pitch = Math.min(Math.max(Math.floor(Math.sqrt((width * HEIGHT_AIMED_AT) / (nodes.length || 1))), 5), 56);
    this.#pitch = pitch;
    this.#columns = Math.max(Math.floor(width / pitch), 1);
    this.#canvas.style.height = `${Math.ceil(nodes.length / this.#columns) * pitch}px`;
    this.#canvas.ariaLabel = `The use of ${resource} on ${counted(nodes.length, "node")}`;
    this.#draw();
    this.#choose(this.#chosen);
  }

  #chosenIndex() {
    return this.#nodes.findIndex((node) => node.nodeID === this.#chosen);
  }

  #choose(name = "") {
    this.#chosen = name;
    const index = this.#chosenIndex();
    const [x, y] = this.#cornerOf(index);
    this.#cursor.hidden = index < 0;
    this.#cursor.style.cssText = `left: ${x}px; top: ${y}px; width: ${this.#pitch}px; height: ${this.#pitch}px;`;
    show(
      this.#caption,
      index < 0 ? `The colours show ${this.#resource}. ${HINT}` : describe(this.#nodes[index], this.#resource),
    );
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Enter") return openNode(this.#chosen);
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -this.#columns,
      ArrowDown: this.#columns,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    this.#choose(this.#nodes[Math.min(Math.max(this.#chosenIndex() + step, 0), this.#nodes.length - 1)]?.nodeID);
  }

  /** @param {number} index */
  #cornerOf(index) {
    return [index % this.#columns, Math.floor(index / this.#columns)].map((cell) => cell * this.#pitch);
  }

  #draw() {
    const context = freshContext(this.#canvas);
    const [well, busy, full, red, ink] = ["well", "accent", "wait", "red", "text"].map(colour);
    const side = this.#pitch - Math.ceil(this.#pitch / 10);
    Object.assign(context, { strokeStyle: red, lineWidth: side > 12 ? 2 : 1 });
    Object.assign(context, { font: "600 12px system-ui", textAlign: "center", textBaseline: "middle" });
    this.#nodes.forEach((node, index) => {
      const [x, y] = this.#cornerOf(index).map((edge) => edge + 1);
      const share = load(node, this.#resource);
      context.beginPath();
      if (side > 12) context.roundRect(x, y, side - 1, side - 1, side / 7);
      else context.rect(x, y, side - 1, side - 1);
      Object.assign(context, { fillStyle: well, globalAlpha: 1 }).fill();
      Object.assign(context, { fillStyle: share >= FULL ? full : busy, globalAlpha: share }).fill();
      context.globalAlpha = 1;
      if (!node.schedulable) context.stroke();
      const whole = node.capacity?.[this.#resource];
      if (side < 40 || !whole) return;
      context.fillStyle = share >= FULL ? "#17222d" : share > 0.7 ? well : ink;
      context.fillText(percent(Math.min(usedOn(node, this.#resource), whole), whole), x + side / 2, y + side / 2);
    });
  }

  /** @param {MouseEvent} event */
  #nodeAt({ offsetX, offsetY }) {
    const column = Math.floor(offsetX / this.#pitch);
    return column < this.#columns ? this.#nodes[Math.floor(offsetY / this.#pitch) * this.#columns + column] : undefined;
  }
}

/** @param {string | undefined} name */
function openNode(name) {
  if (name) location.assign(linkTo("node", { name }));
}

/**
 * @param {ClusterNode} node
 * @param {string} resource
 */
function describe(node, resource) {
  const [used, whole] = [usedOn(node, resource), node.capacity?.[resource] ?? 0].map((each) => amount(resource, each));
  return `${node.nodeID}: ${used} of ${whole} ${resource}${node.schedulable ? "" : ", cordoned"}`;
}
