"""A WebSocket that only sends."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from aiohttp import web

from panelctl.cloud.envelope import MAX_BYTES, Message


async def push(request: web.Request, messages: AsyncIterator[Message]) -> web.WebSocketResponse:
    """Sends each message as JSON, until they end or the client leaves."""
    socket = web.WebSocketResponse(max_msg_size=MAX_BYTES)
    await socket.prepare(request)

    async def send_all() -> None:
        with suppress(ConnectionError):
            async for message in messages:
                await socket.send_json(message)
            await socket.close()

    sender = asyncio.create_task(send_all())
    try:
        async for _ in socket:  # reading is what answers a ping and notices a close
            pass
    finally:
        sender.cancel()
    return socket
