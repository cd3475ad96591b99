import { notify } from "./dom.js";

const PATIENCE = 5000;
const COMPILING = "Still working. The first use of a game or an agent compiles it, which can take a minute.";

/** Call the server. A refusal throws an error with its message and `status`. `whySlow` explains a long wait. */
export async function api(path, body, { method = body === undefined ? "GET" : "POST", whySlow = COMPILING } = {}) {
  let isSlow = false;
  const timer = setTimeout(() => {
    isSlow = true;
    notify(whySlow, 120);
  }, PATIENCE);
  let response;
  try {
    response = await fetch(`api/${path}`, { method, body: body instanceof Blob ? body : JSON.stringify(body) });
  } catch {
    throw new Error("The server does not answer. Your game is saved: start it again with kreeda serve.");
  } finally {
    clearTimeout(timer);
    if (isSlow) notify("");
  }
  const data = await response.json().catch(() => ({ error: `The server failed (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(data.error), { status: response.status });
  return data;
}

let catalogData;

export async function catalog() {
  return (catalogData ??= await api("catalog"));
}
