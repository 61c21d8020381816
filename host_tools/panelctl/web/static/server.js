// The two ways to reach `panelctl serve`.

const UNREACHABLE = "The server does not answer. Start it again with: panelctl serve";

/** Resolves to the answer's data. A refusal is an Error whose message is for people. */
export async function post(path, body = {}, headers = {}) {
  const request = { method: "POST", body: JSON.stringify(body), headers };
  const response = await fetch(path, request).catch(() => {
    throw new Error(UNREACHABLE);
  });
  const { data } = await response.json();
  if (!response.ok) throw new Error(data.detail ?? data.reason);
  return data;
}

export function listen(path, onMessage) {
  const socket = new WebSocket(`ws://${location.host}${path}`);
  socket.addEventListener("message", ({ data }) => onMessage(JSON.parse(data)));
  return socket;
}
