// Requests to the server. Each carries this tab's secret, without which it gives out no document.

function visitorSecret() {
  const fresh = Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
  try {
    sessionStorage.visitor ??= fresh;
    return sessionStorage.visitor;
  } catch {
    return fresh; // a frame that may store nothing loses its files on reloading
  }
}

const visitor = visitorSecret();

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function request(path, { json, headers, ...options } = {}) {
  const body = json && { method: "POST", body: JSON.stringify(json) };
  headers = { "X-Visitor": visitor, ...(json && { "Content-Type": "application/json" }), ...headers };
  const response = await fetch(`app/${path}`, { ...body, ...options, headers }).catch(() => {
    throw new Refusal("The server cannot be reached. Is it still running?", 0);
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const message = Array.isArray(detail) ? detail[0].msg : detail;
  throw new Refusal(message ?? `The server failed (status ${response.status})`, response.status);
}

export const ask = async (path, options) => (await request(path, options)).json();

export const fetchBlob = async (path) => (await request(path)).blob();

export function upload(file, options) {
  const headers = { "X-Particulars": encodeURIComponent(JSON.stringify({ name: file.name, ...options })) };
  return ask("documents", { method: "POST", body: file, headers });
}

export async function fetchExport(form, ids) {
  const response = await request(`downloads/${form}`, { json: ids });
  return { ...JSON.parse(decodeURIComponent(response.headers.get("X-Particulars"))), blob: await response.blob() };
}
