"""The routes behind the page's picture, buttons and switches."""

import asyncio
from typing import Annotated

from aiohttp import web
from pydantic import Field

from panelctl.cloud.envelope import RefusalError
from panelctl.cloud.gate import NetworkFault
from panelctl.cloud.platform import Platform
from panelctl.cloud.requests import NotBlank, Params
from panelctl.errors import PanelError
from panelctl.virtual.panel import PanelFault
from panelctl.web import bodies
from panelctl.web.board import ShownBoard
from panelctl.web.feed import Feed
from panelctl.web.push import push


class _Question(Params):
    text: NotBlank


class _Press(Params):
    button: Annotated[int, Field(ge=1)]


class _NetworkSwitch(Params):
    fault: Annotated[NetworkFault, Field(strict=False)]


class _PanelSwitch(Params):
    fault: Annotated[PanelFault, Field(strict=False)]


def routes(platform: Platform, shown: ShownBoard | None, feed: Feed) -> web.RouteTableDef:
    """Whatever waits for the board does so on another thread: the loop is the platform's."""
    table = web.RouteTableDef()

    def board() -> ShownBoard:
        if not shown:
            raise RefusalError(409, "noBoard", "start serve with --virtual BOARD or --port PORT")
        return shown

    @table.get("/page/feed")
    async def follow(request: web.Request) -> web.WebSocketResponse:
        return await push(request, feed.updates())

    @table.get("/page/picture.png")
    async def picture(_request: web.Request) -> web.Response:
        source = board().picture
        if not (content := source.png()):
            raise RefusalError(404, "noPicture", source.describe()["note"])
        return web.Response(body=content, content_type="image/png")

    @table.post("/page/ask")
    async def ask(request: web.Request) -> web.Response:
        console = board().console
        question = await bodies.read(request, _Question)
        feed.add("question", text=question.text)  # first, or the reply could overtake it
        try:
            await asyncio.to_thread(console.ask, question.text)
        except PanelError as error:
            feed.add("unsent", problem=str(error))
            raise
        return bodies.answer()

    @table.post("/page/cancel")
    async def cancel(_request: web.Request) -> web.Response:
        await asyncio.to_thread(board().console.send, "cancel")
        return bodies.answer()

    @table.post("/page/press")
    async def press(request: web.Request) -> web.Response:
        button = (await bodies.read(request, _Press)).button
        await asyncio.to_thread(board().press, button)
        return bodies.answer()

    @table.post("/page/panel")
    async def break_panel(request: web.Request) -> web.Response:
        switch = await bodies.read(request, _PanelSwitch)
        await asyncio.to_thread(board().set_panel_fault, switch.fault)
        return bodies.answer()

    @table.post("/page/network")
    async def break_network(request: web.Request) -> web.Response:
        platform.gate.set_fault((await bodies.read(request, _NetworkSwitch)).fault)
        return bodies.answer()

    @table.post("/page/cut")
    async def cut(_request: web.Request) -> web.Response:
        platform.gate.cut()
        return bodies.answer()

    return table
