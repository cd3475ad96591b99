// The page's opponent thinks here, so that a high level never freezes the page.

import { load } from "./index.js";

const loading = load();

onmessage = async ({ data: { saved, level } }) => {
  try {
    postMessage({ saved, action: (await loading).restore(saved).choose({ level }) });
  } catch (error) {
    postMessage({ saved, error: error.message });
  }
};
