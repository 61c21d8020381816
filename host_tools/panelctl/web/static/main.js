// Wires the page's parts to the server's feed.

import { AppChat } from "./app_chat.js";
import { BoardChat } from "./board_chat.js";
import { byId, setBadge, setText } from "./dom.js";
import { Faults } from "./faults.js";
import { Panel } from "./panel.js";
import { listen } from "./server.js";
import { Timeline } from "./timeline.js";

const RECONNECT_MILLISECONDS = 1000;

const panel = new Panel(report);
const faults = new Faults(report);
const timeline = new Timeline();
const boardChat = new BoardChat(report);
new AppChat((callId, proof) => timeline.showProof(callId, proof));

/** Shows why a request failed, until the next one succeeds. */
async function report(request) {
  setText(byId("alert"), await request.then(() => "", (error) => error.message));
}

function chooseEndpoint(chosen) {
  for (const choice of byId("endpoint").querySelectorAll("input")) {
    choice.checked = choice.value === chosen;
    byId(`${choice.value}-chat`).hidden = !choice.checked;
  }
}

function connect() {
  let isFirstUpdate = true;
  const socket = listen("/page/feed", ({ items, state }) => {
    if (isFirstUpdate) {
      // The feed begins by telling the recent past again.
      timeline.clear();
      boardChat.clear();
      setText(byId("alert"), "");
      if (!state.board) chooseEndpoint("app");
      isFirstUpdate = false;
    }
    setBadge(byId("server"), `MQTT on port ${state.mqtt_port}`, "");
    panel.show(state.board);
    faults.show(state);
    boardChat.show(state.board);
    timeline.take(items);
    for (const item of items) boardChat.take(item);
  });
  socket.addEventListener("close", () => {
    setBadge(byId("server"), "Server stopped. Waiting for it", "bad");
    setBadge(byId("state"), "Unknown", "");
    setTimeout(connect, RECONNECT_MILLISECONDS);
  });
}

byId("endpoint").addEventListener("change", ({ target }) => chooseEndpoint(target.value));
connect();
