// What every_page.py looks for in a page. Each function returns the faults that it finds.

const isShown = (element) => element.checkVisibility();
const all = (selector) => [...document.querySelectorAll(selector)].filter(isShown);
const describe = (element) => element.outerHTML.slice(0, 150);

const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Of CSS colours laid over each other, as WCAG defines it. */
function luminance(colours) {
  for (const colour of ["white", ...colours]) Object.assign(paint, { fillStyle: colour }).fillRect(0, 0, 1, 1);
  const linear = (byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = [...paint.getImageData(0, 0, 1, 1).data].map(linear);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(element) {
  const grounds = [];
  for (let each = element; each; each = each.parentElement) grounds.unshift(getComputedStyle(each).backgroundColor);
  const both = [luminance(grounds), luminance([...grounds, getComputedStyle(element).color])];
  return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
}

const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());

return {
  faint: () =>
    all("body *")
      .filter((each) => hasText(each) && contrast(each) < 4.5)
      .map(describe),
  onlyInTooltips: () =>
    all("[title]")
      .filter((each) => !document.body.innerText.includes(each.title))
      .map(describe),
  tooWide: () =>
    all("html, .card")
      .filter((each) => each.scrollWidth > each.clientWidth)
      .map(describe),
  unnamed: () =>
    all("a[href], button, input, select")
      .filter((each) => !(each.ariaLabel || each.labels?.length || /\p{L}|\d/u.test(each.innerText)))
      .map(describe),
  noteFocus: () => addEventListener("focusin", ({ target }) => (target.wasFocused = true)),
  neverFocused: () =>
    all("a[href], button:enabled, input, select, summary")
      .filter((each) => !each.wasFocused)
      .map(describe),
}[arguments[0]]();
