// The form under the result, in which the chosen field, cell, column or part is corrected.

import { button, fill, h } from "./dom.js";
import { announce, choose, on, remarksOn, rivalOf, settings, shown, spanOf, state, toReview } from "./state.js";
import { correct } from "./work.js";

export const editor = h("form.editor", { hidden: true, "aria-label": "Correction" });

function labelInput(label, usual) {
  const own = state.files.flatMap(({ corrections }) => corrections.map((correction) => correction.label));
  const options = [...new Set([...usual, ...own.filter(Boolean)])].map((value) => h("option", { value }));
  const input = h("input", {
    name: "label",
    value: label ?? "",
    placeholder: "none, or your own",
    autocomplete: "off",
    spellcheck: false,
    list: "labels",
  });
  return h("label.label", {}, "Label", input, h("datalist", { id: "labels" }, options));
}

const textInput = (name, span) =>
  h(
    "label.text",
    {},
    name,
    h("input", { name: "text", value: span?.text ?? "", autocomplete: "off", spellcheck: false }),
  );

const typed = () => Object.fromEntries(new FormData(editor));

// Then chooses the same thing again, in the new Document, or goes on to the next thing to review.
async function send(correction) {
  const [entry, target, before] = [state.current, state.target, spanOf(state.target)];
  const isReviewed = (span) => `${span.page} ${span.bbox}` === `${before?.page} ${before?.bbox}`;
  const wasToReview = toReview(shown()).some(({ span }) => isReviewed(span));
  if (!(await correct(correction)) || entry !== state.current) return;
  const next = wasToReview && toReview(shown()).find(({ span }) => !span.corrected);
  if (next) return choose(next.target, { wantsTyping: true });
  if (correction.kind.startsWith("remove")) return;
  if (correction.kind !== "pair") return choose("item" in target && !spanOf(target) ? null : target);
  const { pairs, fields } = shown();
  const pair = fields.find((index) => pairs[index].label === correction.label && pairs[index].corrected);
  choose(pair === undefined ? null : { pair });
}

function pairForm({ pair }, span) {
  const pick = () => {
    if (!typed().label && !span) return editor.elements.label.focus();
    state.isPicking = !state.isPicking;
    announce("target", { keepsForm: true });
  };
  return {
    title: span ? ["Field", span.key && ` “${span.key}”`] : "New field",
    inputs: [labelInput(span?.label, settings.fieldLabels), textInput("Value", span)],
    correction: { kind: "pair", pair },
    buttons: [
      button("Pick on page", pick, { name: "pick", title: "Drag a box around the value's words" }),
      span && button("Remove", () => send({ kind: "remove pair", pair })),
    ],
  };
}

function formFor(target, span) {
  if ("pair" in target || target.adding) return pairForm(target, span);
  if ("item" in target) {
    return {
      title: `Line item ${target.item + 1}, ${target.label}`,
      inputs: textInput("Value", span),
      correction: { kind: "part", ...target },
      buttons: button("Remove item", () => send({ kind: "remove item", item: target.item })),
    };
  }
  const title = `Table ${target.table + 1}, ${"row" in target ? `row ${target.row + 1}, ` : ""}column ${target.col + 1}`;
  if ("row" in target) return { title, inputs: textInput("Text", span), correction: { kind: "cell", ...target } };
  const label = shown().tables[target.table].labels[target.col];
  return { title, inputs: labelInput(label, settings.columnLabels), correction: { kind: "column", ...target } };
}

function draw({ wantsTyping, keepsForm } = {}) {
  const { target } = state;
  if (keepsForm) {
    editor.elements.pick.setAttribute("aria-pressed", state.isPicking);
    return fill(
      editor.querySelector(".remarks"),
      state.isPicking && "Drag a box around the value's words on the page.",
    );
  }
  editor.hidden = !target || state.current.state !== "done";
  if (editor.hidden) return fill(editor);
  const span = spanOf(target);
  const { title, inputs, correction, buttons } = formFor(target, span);
  const isDoubted = span?.unsure || span?.failed;
  const rival = rivalOf(target);
  const save = h("button.primary", {}, rival ? "Make it the field" : isDoubted ? "Confirm" : "Save");
  const remarks = [rival && `The ${rival.label} is now “${rival.text}”.`, ...(span ? remarksOn(span) : [])];
  editor.oninput = () => fill(save, "Save");
  editor.onsubmit = (event) => {
    event.preventDefault();
    send({ ...correction, ...typed() });
  };
  fill(
    editor,
    h(
      ".head",
      {},
      h("strong", {}, title),
      span && h("small", {}, `page ${span.page}`, span.value && ` · value ${span.value}`),
      button("×", () => choose(null), { "aria-label": "Close the editor", classes: ["quiet"] }),
    ),
    h(".inputs", {}, inputs, h(".buttons", {}, save, buttons)),
    h("p.remarks", { classes: [span?.failed && "error"] }, remarks.filter(Boolean).join(" ")),
  );
  if (wantsTyping || target.adding) {
    const input = (!target.adding && editor.elements.text) || editor.elements.label;
    input.focus({ preventScroll: true });
    input.select();
  }
}

on("document", () => draw());
on("target", draw);
on("picked", (area) => send({ kind: "pair", pair: state.target.pair, label: typed().label, area }));
