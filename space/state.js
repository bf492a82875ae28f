// What is open and what is chosen. The views listen for changes, and draw themselves.

import { ask } from "./server.js";

export const settings = await ask("settings");

export const state = {
  files: [], // each as the server tells of it, with `document`, `page`, and the browser's own `file`
  current: null,
  tab: "fields",
  target: null, // what is chosen: {pair}, {table, row, col}, {table, col}, {item, label} or {adding}
  isPicking: false, // whether a drag on the page picks a field's words
};

const listeners = { files: [], document: [], target: [], page: [], picked: [], notes: [] };

export const on = (change, listener) => listeners[change].push(listener);

export const announce = (change, detail) => listeners[change].forEach((listener) => listener(detail));

export const tell = (notes, isError = false) => announce("notes", { notes, isError });

export const shown = () => state.current?.document;

export const keyOf = (target) => (target ? JSON.stringify(target) : "");

export const cellTarget = (table, { row, col }) => ({ table, row, col });

// Every span with the target that chooses it: pairs, then cells, then the parts of line items.
export function everySpan(document) {
  document.spans ??= [
    ...document.pairs.map((span, pair) => ({ span, target: { pair } })),
    ...document.tables.flatMap(({ cells }, table) => cells.map((span) => ({ span, target: cellTarget(table, span) }))),
    ...document.items.flatMap((parts, item) => parts.map((span) => ({ span, target: { item, label: span.label } }))),
  ];
  return document.spans;
}

// Undefined for an empty cell, a column and a field that is being added.
export function spanOf(target, document = shown()) {
  if (!target || !document) return undefined;
  if ("pair" in target) return document.pairs[target.pair];
  if ("item" in target) return document.items[target.item]?.find((part) => part.label === target.label);
  return document.tables[target.table]?.cells.find((cell) => cell.row === target.row && cell.col === target.col);
}

export const flagsOf = (span) => [
  span.failed && "failed",
  (span.unsure || span.ambiguous) && "unsure",
  span.corrected && "corrected",
];

export function remarksOn(span) {
  return [
    span.failed && `Fails a check: ${span.failed}.`,
    span.ambiguous === "date" && "This is no sure date, so it has no value. Type it as 2026-03-25.",
    span.ambiguous === "number" && "This is no sure figure, so it has no value. Type it as 1234.50.",
    span.unsure && `The model is unsure of this (${span.confidence.toFixed(2)}).`,
    span.corrected && (span.offPage ? "Typed by you, and not found on the page." : "Corrected or confirmed by you."),
  ].filter(Boolean);
}

// The field that this pair would replace if it were saved as it stands: one with its label and another text.
export function rivalOf(target, document = shown()) {
  const span = "pair" in target && document.pairs[target.pair];
  if (!span?.label || document.fields.includes(target.pair)) return undefined;
  const fields = document.fields.map((pair) => document.pairs[pair]);
  return fields.find((own) => own.label === span.label && own.text !== span.text);
}

// What a person should look at, failed checks first, and each place on the page once.
// A field's rivals are left out, as Enter after Enter would put one in its place.
export function toReview(document) {
  if (!document.review) {
    const doubted = everySpan(document).filter(
      ({ span, target }) => (span.failed || span.unsure || span.ambiguous) && !rivalOf(target, document),
    );
    const ranked = doubted.sort((one, other) => !one.span.failed - !other.span.failed);
    const places = new Map();
    for (const entry of ranked) {
      const place = `${entry.span.page} ${entry.span.bbox}`;
      if (!places.has(place)) places.set(place, entry);
    }
    document.review = [...places.values()];
  }
  return document.review;
}

export function turnTo(page) {
  if (page === state.current.page) return;
  state.current.page = page;
  announce("page");
}

export function choose(target, how = {}) {
  Object.assign(state, { target, isPicking: false });
  const span = spanOf(target);
  if (span) turnTo(span.page);
  announce("target", how);
}

export function chooseNextToReview() {
  const list = toReview(shown());
  const next = list.findIndex(({ target }) => keyOf(target) === keyOf(state.target)) + 1;
  choose(list[next % list.length]?.target ?? null);
}
