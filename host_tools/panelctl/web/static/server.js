// The ways to reach `panelctl serve`.

const UNREACHABLE = "panelctl serve is not running. Start it again, and then try again.";
const RECONNECT_MILLISECONDS = 1000;
const SILENCE_MILLISECONDS = 3500; // the feed has an update every second

/** Resolves to the answer's data. A refusal is an Error whose message is for people. */
export async function post(path, body = {}, headers = {}) {
  const request = { method: "POST", body: JSON.stringify(body), headers };
  const { code, data } = await fetch(path, request)
    .then((response) => response.json())
    .catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (code !== 200) throw new Error(data.detail ?? data.reason);
  return data;
}

export function listen(path, onMessage) {
  const socket = new WebSocket(`ws://${location.host}${path}`);
  socket.addEventListener("message", ({ data }) => onMessage(JSON.parse(data)));
  return socket;
}

/** Follows the feed for good. Each connection begins with `onRestart`, and retells the past. */
export function followFeed(handlers) {
  let silence = null;
  const socket = listen("/page/feed", (update) => {
    if (silence === null) handlers.onRestart(update.state);
    clearTimeout(silence);
    silence = setTimeout(handlers.onLoss, SILENCE_MILLISECONDS);
    handlers.onUpdate(update);
  });
  socket.addEventListener("close", () => {
    clearTimeout(silence);
    handlers.onLoss();
    setTimeout(followFeed, RECONNECT_MILLISECONDS, handlers);
  });
}
