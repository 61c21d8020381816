"""The set-up page. A network's name only ever becomes a text node."""

PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<title>Wi-Fi</title>
<style>
:root{color-scheme:light dark;font:17px/1.4 system-ui,sans-serif}
body{max-width:26rem;margin:auto;padding:1rem}
header{display:flex;justify-content:space-between;align-items:center}
h1{font-size:1.4rem}
button,input{font:inherit;box-sizing:border-box;min-height:44px;padding:.5rem .8rem;
 border:1px solid #8888;border-radius:.5rem;background:none;color:inherit}
#list{max-height:36vh;overflow:auto}
#list button,input,#join{display:block;width:100%;margin:.3rem 0}
#list button{text-align:left;white-space:pre-wrap;overflow-wrap:anywhere}
#list [aria-pressed=true]{border-color:#1d5fd1;background:#1d5fd133}
label{display:block;margin:.8rem 0}
#join{background:#1d5fd1;color:#fff}
:disabled{opacity:.5}
#state{font-weight:600}
</style>
<header><h1 id="title"></h1><button id="language"></button></header>
<form id="form">
<div id="list"></div>
<button id="scan" type="button"></button>
<label><span id="name"></span>
<input id="ssid" required autocapitalize="off" autocorrect="off"></label>
<label><span id="key"></span>
<input id="secret" autocapitalize="off" autocorrect="off" autocomplete="off"></label>
<button id="join"></button>
</form>
<p id="state" role="status"></p>
<script>
const LABELS = {
 title: ["Set up Wi-Fi", "设置 Wi-Fi"],
 language: ["中文", "English"],
 scan: ["Search again", "重新搜索"],
 name: ["Network", "网络名称"],
 key: ["Password", "密码"],
 join: ["Connect", "连接"]};
const STATES = {
 waiting: ["Only 2.4 GHz networks are listed.", "仅显示 2.4 GHz 网络。"],
 scanning: ["Searching…", "正在搜索…"],
 joining: ["Connecting… If this page closes, look at the board's screen.",
  "正在连接… 如果本页关闭，请查看设备屏幕。"],
 joined: ["Connected. You can close this page.", "已连接，可以关闭本页。"],
 password: ["The password is wrong.", "密码错误。"],
 missing: ["That network was not found. It must be 2.4 GHz.", "找不到该网络，须为 2.4 GHz。"],
 address: ["Cannot connect. Check the password and the router.", "无法连接，请检查密码和路由器。"],
 storage: ["The board's storage is full.", "设备存储空间已满。"],
 invalid: ["The name or the password is too long.", "名称或密码过长。"],
 lost: ["The board does not answer. Join its Wi-Fi again.", "设备无响应，请重新连接设备的热点。"]};
const $ = id => document.getElementById(id);
let chinese = /^zh/.test(navigator.language), state, chosen;

function show(next) {
 state = next;
 document.documentElement.lang = chinese ? "zh" : "en";
 for (const id in LABELS) $(id).textContent = LABELS[id][+chinese];
 $("state").textContent = STATES[state][+chinese];
 $("join").disabled = $("scan").disabled = state == "joining";
 $("form").hidden = state == "joined";
}
function ask(path, body) {
 const control = new AbortController();
 setTimeout(() => control.abort(), 10000);
 return fetch(path, {method: body ? "POST" : "GET", body, signal: control.signal})
  .then(answer => answer.json());
}
function readable(hex) {
 const bytes = Uint8Array.from(hex.match(/../g), pair => parseInt(pair, 16));
 try { return new TextDecoder("utf-8", {fatal: true}).decode(bytes); }
 catch { return new TextDecoder("gbk").decode(bytes); }
}
function choose(network, button) {
 chosen = network;
 for (const each of $("list").children) each.setAttribute("aria-pressed", each == button);
}
function offer(network) {
 const button = $("list").appendChild(document.createElement("button"));
 button.type = "button";
 button.textContent = readable(network.hex);
 button.onclick = () => {
  choose(network, button);
  $("ssid").value = button.textContent;
  if (network.open) $("secret").value = ""; else $("secret").focus();
 };
}
function follow(answer) {
 show(answer.state || "invalid");
 if (state == "joining") poll(40);
}
// The phone may lose the board for a while, as its access point changes channel.
function poll(tries) {
 setTimeout(() => ask("/join").then(follow, () => tries ? poll(tries - 1) : show("lost")), 700);
}
async function scan() {
 show("scanning");
 try {
  const networks = await ask("/networks");
  $("list").textContent = "";
  networks.forEach(offer);
  if (state == "scanning") follow(await ask("/join"));
 } catch { show("lost"); }
}
$("form").onsubmit = event => {
 event.preventDefault();
 show("joining");
 const wifi = {ssid: $("ssid").value, ssid_hex: chosen && chosen.hex, password: $("secret").value};
 ask("/join", JSON.stringify(wifi)).then(follow, () => poll(40));
};
$("ssid").oninput = () => choose();
$("scan").onclick = scan;
$("language").onclick = () => { chinese = !chinese; show(state); };
scan();
</script>
"""
