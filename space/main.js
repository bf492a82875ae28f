// Lays out the app, and takes files from the picker, a drop or the clipboard.

import { button, count, fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { optionsForm } from "./options.js";
import { resultPane } from "./result.js";
import { ask } from "./server.js";
import { sheetPane } from "./sheet.js";
import { chooseNextToReview, choose, on, settings, shown, state } from "./state.js";
import { fileStrip, toolbar } from "./toolbar.js";
import { open, openExample, readAgain, reopen, show, undo } from "./work.js";

const NOTE_SECONDS = 12;
const { megabytes, pages, minutes } = settings.limits;
const kept = await ask("documents"); // before any file is taken, which would otherwise be listed twice

const picker = h("input", {
  type: "file",
  multiple: true,
  hidden: true,
  accept: ".pdf,.png,.jpg,.jpeg,.tif,.tiff,.gif,.webp,.bmp",
  onchange() {
    open([...picker.files]);
    picker.value = "";
  },
});

const exampleCard = ({ name, picture, title, shows }) =>
  h(
    "button.example",
    { onclick: () => openExample(name) },
    h("img", { src: `app/files/${picture}`, alt: "" }),
    h("strong", {}, title),
    h("small", {}, shows),
  );

const welcome = h(
  "section.welcome",
  {},
  h("h2", {}, "Exact tables and fields from your documents"),
  h("p", {}, "Invoices, orders, receipts, statements and reports. See what was read, correct it, and take it away."),
  h(
    "button.drop",
    { onclick: () => picker.click() },
    h("strong", {}, "Drop PDFs or pictures here, or choose files"),
    h("small", {}, `Up to ${megabytes} MB and ${pages} pages each`),
  ),
  h("h3", {}, "Or try an example"),
  h(".examples", {}, settings.examples.map(exampleCard)),
  h(
    "p.privacy",
    {},
    `Files go to this server and no further. Only this browser tab can get at them, and they are deleted when you close
    them here, or ${minutes} minutes after you last use the app. There are no analytics.`,
  ),
);

const message = h("section.message");
const desk = h("main.desk", {}, sheetPane, h(".side", {}, resultPane, editor));
const notes = h(".notes", { role: "status" });

function drawMessage(entry) {
  if (entry.state === "gone") {
    const restore = () =>
      state.files.filter((own) => own.state === "gone" && own.file).forEach((own) => readAgain(own));
    const again = entry.file && button("Read it again", restore, { classes: ["primary"] });
    const kept = entry.corrections.length ? `, with your ${count(entry.corrections.length, "correction")}` : "";
    return [h("p", {}, `${entry.error}.`), entry.file && h("p", {}, `Your browser can send it again${kept}.`), again];
  }
  if (entry.state === "failed") {
    const mayNeedOptions = entry.options.pages || /password|pages/.test(entry.error.replace(entry.name, ""));
    return [
      h("h2", {}, "This file could not be read"),
      h("p.error", { role: "alert" }, `${entry.error}.`),
      mayNeedOptions
        ? optionsForm(entry)
        : entry.isCutOff && button("Try again", () => readAgain(entry), { classes: ["primary"] }),
      button("Open another file", () => picker.click()),
    ];
  }
  return [h(".spinner"), h("p", {}, entry.state === "waiting" ? "Waiting for its turn…" : `Reading ${entry.name}…`)];
}

// Before the panes are drawn, as a hidden one cannot be scrolled.
on("files", () => {
  welcome.hidden = Boolean(state.current);
  desk.hidden = !shown();
  message.hidden = !state.current || Boolean(shown());
});
on("document", () => fill(message, !message.hidden && drawMessage(state.current)));

// On a click and not before it, so that what lay under the note is not hit. A drag selects its text.
addEventListener("click", () => getSelection().isCollapsed && fill(notes), true);

let noteTimer;
on("notes", ({ notes: texts, isError }) => {
  fill(
    notes,
    texts.map((text) => h("p", { classes: [isError && "error"] }, text)),
  );
  clearTimeout(noteTimer);
  noteTimer = setTimeout(() => fill(notes), 1000 * NOTE_SECONDS * texts.length);
});

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  open([...event.dataTransfer.files]);
});
addEventListener("paste", (event) => event.target.matches?.("input") || open([...event.clipboardData.files]));
const wouldBeLost = (entry) => entry.isUnsaved || entry.state === "waiting"; // which only the browser has
addEventListener("beforeunload", (event) => state.files.some(wouldBeLost) && event.preventDefault());
addEventListener("keydown", (event) => {
  if (!shown()) return;
  if (event.key === "Escape") return choose(null);
  if (event.target.matches("input, select") || event.altKey) return;
  const isCommand = event.ctrlKey || event.metaKey;
  if (event.key === "z" && isCommand && state.current.corrections.length) undo();
  else if (event.key === "n" && !isCommand) chooseNextToReview();
  else return;
  event.preventDefault();
});

// A Space's frame is told the theme in its address.
const theme = new URLSearchParams(location.search).get("__theme");
if (["light", "dark"].includes(theme)) document.documentElement.style.colorScheme = theme;

fill(
  document.body,
  h(
    "header",
    {},
    h(
      "h1",
      {},
      button("Spatial ModernBERT", () => show(null), { title: "The start page, with the examples" }),
    ),
    fileStrip,
    button("Examples", () => show(null), { classes: ["quiet", "wide-only"] }),
    button("Open files", () => picker.click()),
    picker,
  ),
  toolbar,
  welcome,
  message,
  desk,
  notes,
);
reopen(kept);
