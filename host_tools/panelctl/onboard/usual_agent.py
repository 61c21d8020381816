"""The baseline: the same job as a MicroPython user would write it, with umqtt.simple and json.

It draws nothing. NO_DELAY, PORT and NAME are set in front of this text.
"""

import json
import socket
import time

import micropython
import network
from umqtt.simple import MQTTClient

TOOL = {"name": "set_local_display_theme", "interactionType": "action", "schemaRevision": 1}
OFFER = {"inputModalities": ["text"], "outputModalities": ["text"], "frontendTools": [TOOL]}
SIGNALING, MESSAGE = ("$thing/%s/" + route + "/P01/" + NAME for route in ("signaling", "message"))  # noqa: F821
TOPIC_UP = (MESSAGE % "up").encode()

inbox = []
count = 0
session_id = None


def send(topic, method, params):
    global count
    count += 1
    request = {"msgToken": "t%d" % count, "method": method, "params": params}
    if session_id:
        request["sessionId"] = session_id
    client.publish(topic, json.dumps(request), qos=1)


def receive():
    while not inbox:
        client.wait_msg()
    return json.loads(inbox.pop(0))


def ask():
    contents = [{"type": "text", "text": "bench"}]
    params = {"inputId": "i%d" % count, "contents": contents, "outputModalities": ["text"]}
    send(TOPIC_UP, "inputSend", params)


def run_tool(call):
    theme = call["arguments"]["theme"]
    if call["name"] == TOOL["name"] and theme in ("dark", "light"):
        params = {
            "respId": call["respId"],
            "toolCallId": call["toolCallId"],
            "executionToken": call["executionToken"],
            "status": "succeeded",
            "result": {"theme": theme},
        }
        send(TOPIC_UP, "toolCallSubmit", params)


station = network.WLAN(network.STA_IF)
station.active(True)
station.connect("lab", "")
while not station.isconnected():
    time.sleep_ms(10)
client = MQTTClient(NAME, "127.0.0.1", PORT)  # noqa: F821
client.set_callback(lambda _topic, payload: inbox.append(payload))
client.connect()
if NO_DELAY:  # noqa: F821
    client.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
for topic in (SIGNALING, MESSAGE):
    client.subscribe((topic % "down").encode(), qos=1)

report = {"revision": 1, "purposes": ["aiConversation"], "transports": ["none"], "features": []}
send(SIGNALING % "up", "capabilityReport", dict(OFFER, **report))
receive()
send(
    SIGNALING % "up",
    "sessionCreate",
    dict(OFFER, purpose="aiConversation", transport="none", tracks=[]),
)
session_id = receive()["sessionId"]
receive()
ask()
while True:
    message = receive()
    if message["method"] == "toolCallExecute" and message["sessionId"] == session_id:
        run_tool(message["data"])
    elif message["method"] == "respDone":
        ask()
    elif message["method"] == "respEmotion":  # the benchmark's cue to read the meter
        print(json.dumps({"event": "emotion", "heap_total": micropython.mem_total()}))
