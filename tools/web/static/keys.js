/**
 * Single keys that work anywhere but where one types.
 * @param {Record<string, () => void>} actions By the key's character.
 */
export function listenForKeys(actions) {
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    const isTyping = target instanceof Element && target.closest("input:not([type=range]), select, textarea, dialog");
    // Windows reports AltGr, which many keyboards need for brackets, as Ctrl and Alt.
    const isBrowsers = event.metaKey || (event.ctrlKey && !event.altKey);
    if (isTyping || isBrowsers || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  });
}
