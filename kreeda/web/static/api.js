import { notify } from "./dom.js";

const PATIENCE = 5000;
export const BRIEF = 15; // seconds, for a request that neither compiles nor waits for an agent
const LONG = 600;
const COMPILING = "Still working. The first use of a game or an agent compiles it, which can take a minute.";

/** Call the server. A refusal throws an error with its message and `status`. `whySlow` explains a long wait. */
export async function api(path, body, { method = body === undefined ? "GET" : "POST", whySlow = COMPILING, seconds = LONG } = {}) {
  const limit = new AbortController();
  const deadline = setTimeout(() => limit.abort(), 1000 * seconds);
  let isSlow = false;
  const timer = setTimeout(() => {
    isSlow = true;
    notify(seconds === BRIEF ? "Waiting for the server." : whySlow, 120);
  }, PATIENCE);
  let response, text;
  try {
    response = await fetch(`api/${path}`, { method, body: body instanceof Blob ? body : JSON.stringify(body), signal: limit.signal });
    text = await response.text();
  } catch {
    if (limit.signal.aborted) throw new Error(`The server has not answered in ${seconds} seconds. Check the connection.`);
    throw new Error("The server does not answer. Your game is saved: start it again with kreeda serve.");
  } finally {
    [timer, deadline].forEach(clearTimeout);
    if (isSlow) notify("");
  }
  const data = await new Response(text).json().catch(() => ({ error: `The server failed (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(data.error), { status: response.status });
  return data;
}

let catalogData;

export async function catalog() {
  return (catalogData ??= await api("catalog"));
}
