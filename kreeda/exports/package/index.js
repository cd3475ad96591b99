import description from "./description.js";
import { Game } from "./game.js";
import { loadKernels } from "./memory.js";

async function read(name, url) {
  if (url.protocol === "file:" && globalThis.process?.versions?.node) {
    const files = "node:fs/promises"; // not a literal, so that a bundler for browsers passes it over
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ files)).readFile(url);
  }
  const response = await fetch(url.protocol.startsWith("http") ? `${url}?v=${description.checksums[name]}` : url);
  if (!response.ok) throw new Error(`${url} cannot be read: ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}

export async function load({ code, data } = {}) {
  const files = [
    code ?? read("rules.wasm", new URL("./rules.wasm", import.meta.url)),
    data ?? read("data.bin", new URL("./data.bin", import.meta.url)),
  ];
  const kernels = await loadKernels(...(await Promise.all(files)));
  const { game, players, agent, level, actions, outcomes, options } = structuredClone(description);
  return {
    game, players, agent, level, actions, outcomes, options,
    newGame: (settings = {}) => new Game(kernels, settings),
    restore: (saved) => Game.restore(kernels, saved),
  };
}
