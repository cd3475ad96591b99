// The address names the page: none for the lobby, or #/games/ID.

import { h, notify, put } from "./dom.js";
import { showLobby } from "./lobby.js";
import { ignoreStrayPresses } from "./presses.js";
import { Table } from "./table.js";

let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  document.querySelectorAll("dialog").forEach((box) => box.close());
  const [, id, isNew] = location.hash.match(/^#\/games\/(\w+)(\/new)?$/) ?? [];
  if (isNew) history.replaceState(null, "", `#/games/${id}`);
  const [page, tools] = [h("div"), h("div.tools")];
  put(document.querySelector("main"), page);
  put(document.getElementById("tools"), tools);
  scrollTo(0, 0);
  try {
    await (id ? new Table(id, page, tools, leaving.signal).open(Boolean(isNew)) : showLobby(page));
  } catch (error) {
    put(
      page,
      h(
        "section.panel.lost",
        h("p", error.message),
        h("a", { href: "#", onclick: id ? null : route }, "Back to the start"),
      ),
    );
  }
}

addEventListener("hashchange", route);
addEventListener("unhandledrejection", (event) => {
  notify(event.reason?.message ?? "Something went wrong.");
  if (event.reason?.status) event.preventDefault(); // the server's refusal is no fault of the page
});
ignoreStrayPresses();
route();
