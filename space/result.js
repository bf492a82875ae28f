// The result's tabs. Its cells are chosen by a click, and then by the arrow keys.

import { button, fill, h, reveal } from "./dom.js";
import { fieldsPanel, itemsPanel } from "./fields.js";
import { apiPanel, checksPanel, jsonPanel } from "./panels.js";
import { choose, everySpan, keyOf, on, shown, spanOf, state } from "./state.js";
import { tablesPanel } from "./tables.js";

const TABS = {
  fields: { title: "Fields", draw: fieldsPanel, size: (document) => document.fields.length },
  items: { title: "Line items", draw: itemsPanel, size: (document) => document.items.length },
  tables: { title: "Tables", draw: tablesPanel, size: (document) => document.tables.length },
  checks: { title: "Checks", draw: checksPanel, size: (document) => document.checks.length },
  json: { title: "JSON", draw: jsonPanel },
  api: { title: "API", draw: apiPanel },
};
const STEPS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

const tabs = h(".tabs", { role: "tablist" });
const panel = h(".panel", { role: "tabpanel" });
export const resultPane = h("section.result", { "aria-label": "Result" }, tabs, panel);

let drawn = {};

function switchTo(tab) {
  state.tab = tab;
  choose(null);
  draw();
}

function draw(wanted = state.target) {
  const [document, entry] = [shown(), state.current];
  if (!document) return fill(panel);
  // A report opens on its tables.
  if (entry !== drawn.entry && TABS[state.tab].size?.(document) === 0) {
    state.tab = document.fields.length || !document.tables.length ? "fields" : "tables";
  }
  const failed = document.checks.filter((check) => !check.passed).length;
  const counter = (name, size) =>
    name === "checks" && failed
      ? h("span.count.failed", {}, `${failed}`)
      : h("span.count", {}, size.toLocaleString("en"));
  fill(
    tabs,
    Object.entries(TABS).map(([name, { title, size }]) =>
      button([title, size && counter(name, size(document))], () => switchTo(name), {
        role: "tab",
        "aria-selected": `${name === state.tab}`,
      }),
    ),
  );
  const top = entry === drawn.entry && state.tab === drawn.tab ? panel.scrollTop : 0;
  fill(
    panel,
    entry.state === "reading" && h("p.about", {}, "This is the first page. The rest is being read."),
    TABS[state.tab].draw(document, wanted),
  );
  panel.scrollTop = top;
  drawn = { entry, tab: state.tab };
}

const elementOf = (target) =>
  [...panel.querySelectorAll("[data-target]")].find((own) => own.dataset.target === keyOf(target));

// Clear of the table's header, which stays in view.
const revealCell = (element) => reveal(element, panel, element.closest("tbody")?.previousSibling?.offsetHeight ?? 0);

// A long table follows the page that is turned to.
function followPage() {
  const key = { tables: "table", items: "item" }[state.tab];
  if (!key || spanOf(state.target)?.page === state.current.page) return;
  const isWanted = ({ span, target }) =>
    key in target && span.page === state.current.page && span.kind !== "column_header";
  const first = everySpan(shown()).find(isWanted)?.target;
  choose(null);
  draw(first);
  const element = elementOf(first);
  if (element) panel.scrollTop += element.getBoundingClientRect().top - panel.getBoundingClientRect().top - 130;
}

function drawChoice() {
  const { target } = state;
  panel.querySelector(".chosen")?.classList.remove("chosen");
  if (!target || target.adding) return;
  if (!elementOf(target)) {
    state.tab = "pair" in target ? "fields" : "item" in target ? "items" : "tables";
    draw();
  }
  const element = elementOf(target);
  element?.classList.add("chosen");
  // After the editor has taken its room.
  requestAnimationFrame(() => element?.isConnected && revealCell(element));
  if (!document.activeElement.closest(".editor")) element?.focus({ preventScroll: true });
}

// The nearest cell that way which is level with this one, whatever either spans.
function neighbour(element, [across, down]) {
  const own = element.getBoundingClientRect();
  const gap = (box) => (across ? across * (box.left - own.left) : down * (box.top - own.top));
  const isLevel = (box) =>
    across ? box.top < own.top + 2 && own.top + 2 < box.bottom : box.left < own.left + 2 && own.left + 2 < box.right;
  const cells = [...element.closest("table").querySelectorAll("[data-target]")].map((cell) => [
    cell,
    cell.getBoundingClientRect(),
  ]);
  return cells
    .filter(([, box]) => gap(box) > 1 && isLevel(box))
    .sort(([, one], [, other]) => gap(one) - gap(other))[0]?.[0];
}

function chooseElement(element, how) {
  if (element) choose(JSON.parse(element.dataset.target), how);
}

panel.onclick = (event) => chooseElement(event.target.closest("[data-target]"));
panel.ondblclick = (event) => chooseElement(event.target.closest("[data-target]"), { wantsTyping: true });
panel.onkeydown = (event) => {
  if (!event.target.dataset.target || !(event.key in STEPS || ["Enter", "F2"].includes(event.key))) return;
  event.preventDefault();
  if (event.key in STEPS) chooseElement(neighbour(event.target, STEPS[event.key]));
  else chooseElement(event.target, { wantsTyping: true });
};

on("document", draw);
on("target", drawChoice);
on("page", followPage);
