import { linkTo } from "./address.js";
import { colour, freshContext, h } from "./dom.js";
import { amount } from "./format.js";
import { legend } from "./parts.js";

const HEIGHT_AIMED_AT = 260;
const FULL = 0.95;
const HINT = "Each square is a node. Point at one for its name, and click it for its pods.";

/**
 * The share of a node's resource that any pod holds.
 * @param {ClusterNode} node
 * @param {string} resource
 */
export function load(node, resource) {
  const held = (node.allocated?.[resource] ?? 0) + (node.occupied?.[resource] ?? 0);
  return held > 0 ? Math.min(held / (node.capacity?.[resource] ?? 0), 1) : 0;
}

/** A square for each node, on a canvas so that thousands stay quick. The table holds the same for the keyboard. */
export class NodeMap {
  /** @type {ClusterNode[]} */
  #nodes = [];
  #resource = "";
  #pitch = 1;
  #columns = 1;
  #canvas = h("canvas", { class: "map", role: "img" });

  constructor() {
    const pointed = h("p", { class: "pointed muted" }, HINT);
    const key = legend(
      [{ class: "scale" }, "Idle to busy"],
      [{ class: "full" }, `${FULL * 100}% or more`],
      [{ class: "cordoned" }, "Cordoned"],
    );
    this.element = h("section", { class: "card" }, this.#canvas, key, pointed);
    this.#canvas.addEventListener("pointermove", (event) => {
      const node = this.#nodeAt(event);
      const whole = amount(this.#resource, node?.capacity?.[this.#resource] ?? 0);
      const share = node ? Math.floor(100 * load(node, this.#resource)) : 0;
      pointed.textContent = node ? `${node.nodeID}: ${share}% of ${whole} ${this.#resource}` : HINT;
    });
    this.#canvas.addEventListener("click", (event) => {
      const node = this.#nodeAt(event);
      if (node) location.assign(linkTo("node", { name: node.nodeID }));
    });
  }

  /**
   * @param {ClusterNode[]} nodes
   * @param {string} resource
   */
  show(nodes, resource) {
    this.#nodes = nodes;
    this.#resource = resource;
    const width = this.#canvas.clientWidth;
    const pitch = Math.min(Math.max(Math.floor(Math.sqrt((width * HEIGHT_AIMED_AT) / nodes.length)), 6), 56);
    this.#pitch = pitch;
    this.#columns = Math.max(Math.floor(width / pitch), 1);
    this.#canvas.style.height = `${Math.ceil(nodes.length / this.#columns) * pitch}px`;
    this.#canvas.ariaLabel = `The use of ${resource} on ${nodes.length} nodes`;
    this.#draw();
  }

  #draw() {
    const context = freshContext(this.#canvas);
    const [well, busy, full, red, ink] = ["well", "accent", "wait", "red", "text"].map(colour);
    const side = this.#pitch - Math.ceil(this.#pitch / 10);
    Object.assign(context, { strokeStyle: red, lineWidth: side > 12 ? 2 : 1 });
    Object.assign(context, { font: "600 12px system-ui", textAlign: "center", textBaseline: "middle" });
    this.#nodes.forEach((node, index) => {
      const [x, y] = [index % this.#columns, Math.floor(index / this.#columns)].map((cell) => cell * this.#pitch + 1);
      const share = load(node, this.#resource);
      context.beginPath();
      if (side > 12) context.roundRect(x, y, side - 1, side - 1, side / 7);
      else context.rect(x, y, side - 1, side - 1);
      Object.assign(context, { fillStyle: well, globalAlpha: 1 }).fill();
      Object.assign(context, { fillStyle: share >= FULL ? full : busy, globalAlpha: share }).fill();
      context.globalAlpha = 1;
      if (!node.schedulable) context.stroke();
      if (side < 40 || !node.capacity?.[this.#resource]) return;
      context.fillStyle = share >= FULL ? "#17222d" : share > 0.7 ? well : ink;
      context.fillText(`${Math.floor(100 * share)}%`, x + side / 2, y + side / 2);
    });
  }

  /** @param {MouseEvent} event */
  #nodeAt({ offsetX, offsetY }) {
    const column = Math.floor(offsetX / this.#pitch);
    return column < this.#columns ? this.#nodes[Math.floor(offsetY / this.#pitch) * this.#columns + column] : undefined;
  }
}
