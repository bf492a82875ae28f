// Builds elements. A child that is a string becomes a text node, so a document's text is never markup.

export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name === "classes") element.classList.add(...value.filter(Boolean));
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else if (name.includes("-") || ["list", "role"].includes(name)) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(
    ...children.flat(Infinity).filter((child) => child instanceof Node || (child && child !== true)),
  );
  return element;
}

export const button = (text, onclick, properties = {}) => h("button", { type: "button", onclick, ...properties }, text);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function select(options, chosen, onchange, label) {
  const entries = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) }, entries);
}

// Scrolls only the element's own pane. `scrollIntoView` would move the whole page too, and a Space's frame.
export function reveal(element, pane, margin) {
  const [box, frame] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (box.top < frame.top + Math.min(margin, frame.height / 3) || box.bottom > frame.bottom - 10) {
    pane.scrollTop += box.top - frame.top - Math.max((frame.height - box.height) / 2, 10);
  }
  if (box.left < frame.left || box.right > frame.right) {
    pane.scrollLeft += box.left - frame.left - Math.max((frame.width - box.width) / 2, 10);
  }
}
