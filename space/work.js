// Opening, reading, correcting and closing files.

import { count, h } from "./dom.js";
import { ask, fetchBlob, fetchExport, request, upload } from "./server.js";
import { announce, settings, state, tell } from "./state.js";

let readings = Promise.resolve(); // one at a time, so that a batch takes one of the server's readers

function changed(entry, hasNewDocument) {
  announce("files");
  if (entry === state.current && hasNewDocument) announce("document");
}

function update(entry, news) {
  const isNew = Boolean(news.document) || (news.state !== entry.state && news.state !== "done");
  Object.assign(entry, news);
  if (["failed", "gone", "waiting"].includes(entry.state)) entry.document = null;
  if (news.document && !entry.document.pages.some(({ page }) => page === entry.page)) {
    entry.page = entry.document.pages[0].page;
  }
  changed(entry, isNew);
}

// For what a request throws. A file that the server has deleted can be read again from the browser's copy.
export function report(error, entry) {
  if (error.status === 404 && entry) update(entry, { state: "gone", error: error.message });
  else tell([error.message], true);
}

const RETRIES = 5; // a second apart: a proxy or a weak network drops a request now and then

async function follow(entry, retries = RETRIES) {
  try {
    update(entry, await ask(`documents/${entry.id}?revision=${entry.document ? entry.revision : 0}`));
  } catch (error) {
    if (!retries || !(error.status === 0 || error.status > 500)) throw error;
    await new Promise((wake) => setTimeout(wake, 1000));
    return follow(entry, retries - 1);
  }
  if (entry.state === "reading") await follow(entry);
}

async function read(entry, options, corrections) {
  if (!state.files.includes(entry)) return;
  try {
    if (entry.file.size > settings.limits.megabytes * 1e6) {
      throw new Error(`${entry.name}: it is larger than ${settings.limits.megabytes} MB, which is the limit`);
    }
    update(entry, { state: "reading", pagesDone: 0, pageCount: 0, isBusy: corrections.length > 0 });
    entry.id = (await upload(entry.file, options)).id;
    if (!state.files.includes(entry)) return await forget(entry);
    await follow(entry);
    if (corrections.length) await change(entry, { corrections });
  } catch (error) {
    const isCutOff = "status" in error; // the file itself may be sound
    update(entry, { state: corrections.length ? "gone" : "failed", error: error.message, corrections, isCutOff });
  }
  update(entry, { state: entry.state, isBusy: false });
}

function enqueue(entry, options = {}, corrections = []) {
  update(entry, { id: null, state: "waiting", error: null, isCutOff: false, options, sent: options, pictures: new Map() });
  readings = readings.then(() => read(entry, options, corrections));
}

export function show(entry) {
  Object.assign(state, { current: entry, target: null, isPicking: false });
  tell([]);
  changed(entry, true);
  if (entry?.state === "done" && !entry.document) follow(entry).catch((error) => report(error, entry));
}

export function open(files) {
  const room = settings.limits.files - state.files.length;
  const entries = files.slice(0, room).map((file) => ({ name: file.name, file, corrections: [] }));
  state.files.push(...entries);
  entries.forEach((entry) => enqueue(entry));
  if (entries.length) show(entries[0]);
  if (files.length > room) {
    const limit = `The limit is ${settings.limits.files} open files`;
    tell([`${limit}, so ${count(files.length - room, "file")} from ${files[room].name} on could not be opened.`], true);
  }
}

export async function openExample(name) {
  await fetchBlob(`files/${name}`).then((blob) => open([new File([blob], name)]), report);
}

const forget = (entry) => entry.id && request(`documents/${entry.id}`, { method: "DELETE" });

// With no options, as it was read before, and with its corrections made again.
export async function readAgain(entry, options) {
  try {
    entry.file ??= new File([await fetchBlob(`documents/${entry.id}/file`)], entry.name);
    await forget(entry);
    enqueue(entry, options ?? entry.sent ?? entry.options, options ? [] : entry.corrections);
  } catch (error) {
    report(error, entry);
  }
}

export function close(entry) {
  if (entry.isUnsaved && !confirm(`The corrections to ${entry.name} have not been downloaded. Close it?`)) return;
  const index = state.files.indexOf(entry);
  state.files.splice(index, 1);
  forget(entry)?.catch(report);
  if (entry === state.current) show(state.files[index] ?? state.files.at(-1) ?? null);
  else announce("files");
}

// After the page is reloaded.
export function reopen(kept) {
  for (const entry of kept) {
    state.files.push(Object.assign(entry, { pictures: new Map(), isUnsaved: entry.corrections.length > 0 }));
    if (entry.state === "reading") follow(entry).catch((error) => report(error, entry));
  }
  show(state.files[0] ?? null);
}

async function change(entry, changes) {
  const { notes, ...news } = await ask(`documents/${entry.id}/corrections`, {
    json: { revision: entry.revision, ...changes },
  });
  if (entry === state.current) state.target = null;
  update(entry, { ...news, isUnsaved: news.corrections.length > 0 });
  return notes;
}

// Whether it was made. Its indices are those of the Document on screen, so none starts while another is under way.
async function changeCurrent(changes) {
  const entry = state.current;
  if (entry.isBusy) return false;
  entry.isBusy = true;
  announce("files");
  try {
    tell(await change(entry, changes));
    return true;
  } catch (error) {
    report(error, entry);
    if (error.status === 409) await follow(entry).catch(report);
    return false;
  } finally {
    entry.isBusy = false;
    announce("files");
  }
}

export const correct = (correction) => changeCurrent({ corrections: [correction] });

export const undo = () => changeCurrent({ keep: Math.max(state.current.corrections.length - 1, 0) });

export const reset = () => confirm("Undo all corrections to this document?") && changeCurrent({ keep: 0 });

export async function download(form, entries) {
  while (entries.some((entry) => entry.isBusy)) await new Promise((wake) => setTimeout(wake, 100)); // for its corrections
  const unread = entries.filter((entry) => !entry.id || !["done", "failed"].includes(entry.state));
  const pending = unread.find((entry) => entry.state !== "failed");
  if (pending) return tell([`${pending.name} has not been read yet. Read it or close it first.`], true);
  tell(["Preparing the download…"]);
  try {
    const { name, notes, blob } = await fetchExport(form, entries.map(({ id }) => id).filter(Boolean));
    const link = h("a", { href: URL.createObjectURL(blob), download: name });
    link.click(); // it is in no document, so the page does not see this click
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    entries.forEach((entry) => (entry.isUnsaved = false));
    const how = form === "training" ? [`To teach a model, run: spatial-modernbert train "${name}" -o my-run`] : [];
    tell([...how, ...notes, ...unread.map((entry) => `Left out: ${entry.error}.`)]);
  } catch (error) {
    if (error.status !== 404) return report(error);
    const kept = await ask("documents").catch(() => entries);
    entries.filter(({ id }) => id && !kept.some((own) => own.id === id)).forEach((entry) => report(error, entry));
    tell([error.message], true);
  }
}
