// What the result's tables share: cells that can be chosen, and a window on many rows.

import { button, fill, h } from "./dom.js";
import { flagsOf, keyOf, remarksOn, state } from "./state.js";

const WINDOW = 100; // rows drawn at once; a joined table may have thousands

export function choice(selector, target, span, properties = {}, ...more) {
  const classes = [...(span ? flagsOf(span) : []), ...(properties.classes ?? [])];
  const title = span && (remarksOn(span).join(" ") || null);
  return h(selector, { ...properties, classes, title, tabIndex: -1, "data-target": keyOf(target) }, span?.text, more);
}

// It opens around the row `wanted`, or else at `view.start`. `pageOf` gives a row's page.
export function windowed(view, total, wanted, pageOf, draw) {
  const element = h(".windowed");
  const startOf = (row) => WINDOW * Math.floor(Math.max(Math.min(row, total - 1), 0) / WINDOW);
  function show(row) {
    const start = (view.start = startOf(row));
    const end = Math.min(start + WINDOW, total);
    const step = (text, label, to) =>
      button(text, () => show(to), { "aria-label": label, disabled: startOf(to) === start });
    const [first, last] = [pageOf(start), pageOf(end - 1)];
    const steps = () =>
      total > WINDOW &&
      h(
        ".steps",
        {},
        step("«", "First rows", 0),
        step("‹", "Earlier rows", start - WINDOW),
        h(
          "span",
          {},
          `Rows ${(start + 1).toLocaleString("en")}–${end.toLocaleString("en")} of ${total.toLocaleString("en")}`,
          first && last && `, pages ${first}–${last}`,
        ),
        step("›", "Later rows", end),
        step("»", "Last rows", total),
      );
    const wasBelow = element.lastChild?.contains(document.activeElement);
    fill(element, steps(), draw(start, end), steps());
    element.querySelector("[data-target]")?.setAttribute("tabindex", 0);
    if (wasBelow) element.closest(".panel").scrollTop = element.offsetTop - 60;
  }
  show(wanted >= 0 ? wanted : (view.start ?? 0));
  return element;
}

// What the user has scrolled to outlasts a correction, which brings a new Document.
export const viewOf = (name) => ((state.current.views ??= {})[name] ??= {});
