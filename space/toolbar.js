// The strip of open files, and the bar over the document: its state, undo, and downloads.

import { button, count, fill, h } from "./dom.js";
import { optionsForm } from "./options.js";
import { chooseNextToReview, on, shown, state, toReview } from "./state.js";
import { close, download, reset, show, undo } from "./work.js";

const FORMATS = [
  ["xlsx", "Workbook", "Tables, fields, line items and checks"],
  ["csv", "Tables as CSV", "A file for each table, as printed"],
  ["items", "Line items as CSV", "A row for each item"],
  ["documents", "Fields as CSV", "A row for each document"],
  ["long", "Cells as CSV", "A row for each cell, with its headers"],
  ["json", "JSON", "Everything, with boxes"],
  ["html", "HTML", "One page"],
  ["markdown", "Markdown", "Fields and tables"],
  ["table", "Plain text", "As the command prints it"],
  ["overlay", "Overlay pictures", "Each page with what was found"],
];

export const fileStrip = h("nav.files", { "aria-label": "Open files" });
export const toolbar = h(".toolbar");

function standing(entry) {
  if (entry.state !== "done" || !entry.document) return entry.state;
  if (entry.document.checks.some((check) => !check.passed) || entry.document.pages.some((page) => page.error))
    return "failed";
  return toReview(entry.document).length ? "unsure" : "passed";
}

const fileTab = (entry) =>
  h(
    ".file",
    { classes: [entry === state.current && "current"], "data-standing": standing(entry) },
    button(entry.name, () => show(entry), { title: entry.name, classes: ["name"] }),
    button("×", () => close(entry), { "aria-label": `Close ${entry.name}`, title: "Close and delete" }),
  );

// It is filled when it opens, so that progress on another file does not wipe what is being typed.
function menu(text, draw, classes = []) {
  const list = h(".menu");
  const shut = () => (element.open = false);
  const onclick = () => fill(list, draw(shut));
  const element = h("details", { classes }, h("summary", { role: "button", onclick }, text), list);
  addEventListener("pointerdown", (event) => element.contains(event.target) || shut());
  addEventListener("keydown", (event) => event.key === "Escape" && shut());
  return element;
}

let wantsAll = false;

function downloadList(shut) {
  const tick = h("input", { type: "checkbox", checked: wantsAll, onchange: () => (wantsAll = tick.checked) });
  const choice = ([form, title, holds], classes) =>
    button(
      [h("strong", {}, title), h("small", {}, holds)],
      () => {
        shut();
        download(form, wantsAll ? [...state.files] : [state.current]);
      },
      { classes },
    );
  return [
    state.files.length > 1 && h("label.tick", {}, tick, `All ${state.files.length} open files together`),
    FORMATS.map((format) => choice(format)),
    choice(["training", "Save as training data", "With your corrections, for fine-tuning"], ["apart"]),
  ];
}

const optionsList = (shut) => [
  optionsForm(state.current, shut),
  state.current.corrections.length > 0 &&
    button("Undo all corrections", () => (shut(), reset()), { classes: ["apart"] }),
];

const facts = h(".facts");
const history = h(".history");
const actions = h(".actions", {}, history, menu("Options", optionsList), menu("Download", downloadList, ["primary"]));
fill(toolbar, facts, actions);

function progress({ pagesDone, pageCount }) {
  return [
    h("progress", { max: pageCount || 1, value: pagesDone }),
    h("span", {}, `Reading page ${Math.min(pagesDone + 1, pageCount)} of ${pageCount}`),
  ];
}

function verdict(document) {
  const failed = document.checks.filter((check) => !check.passed).length;
  const unread = document.pages.filter((page) => page.error).length;
  const review = toReview(document).length;
  return [
    state.current.options.pages && h("span.badge", {}, `Pages ${state.current.options.pages} only`),
    unread > 0 && h("span.badge.failed", {}, `${count(unread, "page")} not read`),
    failed > 0 && h("span.badge.failed", {}, `${count(failed, "check")} failed`),
    !failed &&
      document.checks.length > 0 &&
      h("span.badge.passed", { classes: [review && "wide-only"] }, `${count(document.checks.length, "check")} passed`),
    review > 0 &&
      button(`${review.toLocaleString("en")} to review ›`, () => chooseNextToReview(), {
        classes: ["badge", "unsure"],
        title: "Go to the next (N)",
      }),
  ];
}

let drawn = {};

on("files", () => {
  const entry = state.current;
  const strip = state.files.map((own) => [own.name, standing(own), own === entry]).join();
  if (strip !== drawn.strip) fill(fileStrip, state.files.map(fileTab));
  if (entry !== drawn.entry) fileStrip.scrollLeft = (fileStrip.querySelector(".current")?.offsetLeft ?? 0) - 80;
  const isReading = entry?.state === "reading";
  const isSame = entry === drawn.entry && shown() === drawn.document && entry?.isBusy === drawn.isBusy && !isReading;
  drawn = { strip, entry, document: shown(), isBusy: entry?.isBusy };
  toolbar.hidden = !shown() && !(isReading && entry.pageCount > 1);
  document.body.classList.toggle("busy", Boolean(entry?.isBusy));
  if (toolbar.hidden || isSame) return;
  actions.hidden = isReading;
  fill(facts, isReading ? progress(entry) : verdict(shown()));
  fill(
    history,
    entry.corrections.length > 0 && [
      h("span.wide-only", {}, count(entry.corrections.length, "correction")),
      button("Undo", undo, { title: "Ctrl+Z", disabled: entry.isBusy }),
    ],
  );
});
