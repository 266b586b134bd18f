// The tree of queues, and what each inherits from those above it.

/** @typedef {{queue: Queue, depth: number, ceiling: Resources, pause?: Directive}} Branch */

/**
 * A queue and all below it, each with the lowest maximum and the nearest pause from it up.
 * @param {Queue} queue
 * @param {Branch} [above]
 * @returns {Branch[]}
 */
export function branchesOf(queue, above) {
  const ceiling = { ...above?.ceiling };
  for (const [name, most] of Object.entries(queue.maxResource ?? {}))
    ceiling[name] = Math.min(most, ceiling[name] ?? most);
  const inherited = above?.pause && { queue: above.queue.queuename, ...above.pause };
  const branch = { queue, depth: above ? above.depth + 1 : 0, ceiling, pause: queue.pause ?? inherited };
  return [branch, ...(queue.children ?? []).flatMap((child) => branchesOf(child, branch))];
}

/** @param {string} path */
export function parentOf(path) {
  return path.slice(0, Math.max(path.lastIndexOf("."), 0));
}
