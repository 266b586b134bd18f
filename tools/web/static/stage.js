import { linkTo, pageName } from "./address.js";
import { Superseded, isRefusal } from "./api.js";
import { updateBoundControls } from "./controls.js";
import { byId, h, show } from "./dom.js";
import { empty } from "./parts.js";
import { PAGES, TABS } from "./routes.js";

/** The tabs, and the page that the address names. */
export class Stage {
  #main = byId("page", HTMLElement);
  #refusal = empty("");
  /** @type {{name: string, page: Page} | undefined} */
  #opened;

  /** Opens that page at once. It counts as loading until it is drawn. */
  follow() {
    const name = Object.hasOwn(PAGES, pageName()) ? pageName() : "";
    const { tab, open } = PAGES[name];
    document.title = `${TABS[tab]} · Rota`;
    const links = Object.entries(TABS).map(([page, title]) =>
      h("a", { href: linkTo(page), "aria-current": page === tab && "page" }, title),
    );
    show(byId("tabs", HTMLElement), links);
    if (this.#opened?.name !== name) {
      const hadFocus = this.#main.contains(document.activeElement);
      this.#opened?.page.dispose?.();
      this.#opened = { name, page: open() };
      this.#refusal.hidden = true;
      this.#main.replaceChildren(this.#opened.page.element, this.#refusal);
      if (hadFocus) this.#main.focus();
      scrollTo(0, 0);
    }
    this.#main.ariaBusy = "true";
    updateBoundControls();
  }

  /** @param {Scene} scene */
  async draw(scene) {
    // A page that measures itself cannot be drawn while it is out of the layout.
    const wasCovered = Boolean(this.#opened?.page.element.hidden);
    const address = location.hash;
    try {
      await this.#opened?.page.refresh(scene);
      if (address !== location.hash) throw new Superseded();
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return this.cover(inWords(error));
    }
    this.#settle(false);
    if (wasCovered) await this.draw(scene);
  }

  /** @param {string} text Takes the place of the page. */
  cover(text) {
    show(this.#refusal, text);
    this.#settle(true);
  }

  focusSearch() {
    this.#main.querySelector(/** @type {"input"} */ ("input[type=search]"))?.focus();
  }

  /** @param {boolean} isCovered */
  #settle(isCovered) {
    if (this.#opened) this.#opened.page.element.hidden = isCovered;
    this.#refusal.hidden = !isCovered;
    this.#main.ariaBusy = "false";
    updateBoundControls();
  }
}

/** @param {import("./api.js").ApiError} refusal */
function inWords({ status, message }) {
  if (status === 403) return `You may not see this. ${message}.`;
  return status === 404 ? `At this moment: ${message}.` : message;
}
