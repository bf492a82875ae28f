// The form that reads a file again with other options.

import { h } from "./dom.js";
import { readAgain } from "./work.js";

export function optionsForm(entry, onDone = () => {}) {
  const { pages = null, join = true, password = "" } = entry.sent ?? entry.options;
  const inputs = {
    pages: h("input", { value: pages ?? "", placeholder: "all, or such as 1-3,7" }),
    password: h("input", { type: "password", value: password ?? "", autocomplete: "off" }),
    join: h("input", { type: "checkbox", checked: join }),
  };
  function onsubmit(event) {
    event.preventDefault();
    if (entry.corrections.length && !confirm("Reading it again discards your corrections. Go on?")) return;
    readAgain(entry, {
      pages: inputs.pages.value.trim() || null,
      password: inputs.password.value || null,
      join: inputs.join.checked,
    });
    onDone();
  }
  return h(
    "form.options",
    { onsubmit },
    h("label", {}, "Pages", inputs.pages),
    h("label", {}, "Password", inputs.password),
    h("label.tick", {}, inputs.join, "Join tables that run over pages"),
    h("button.primary", {}, "Read again"),
  );
}
