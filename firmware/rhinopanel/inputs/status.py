"""The `status` event. Printing it leaves the heap as it was."""

import gc

import micropython
from micropython import const

from ..system import system_heap

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..net.dialler import Dialler
    from ..presenter import Presenter
    from ..protocol.conversation import Conversation
    from ..tools.theme import ThemeTool

_heap_total = getattr(micropython, "mem_total", None)


class Status:
    def __init__(
        self,
        fixed: bytes,
        presenter: Presenter,
        conversation: Conversation,
        theme: ThemeTool,
        dialler: Dialler,
    ) -> None:
        """`fixed` is the members that never change, as JSON."""
        self._fixed = fixed
        self._presenter = presenter
        self._conversation = conversation
        self._theme = theme
        self._dialler = dialler

    def print(self) -> None:
        presenter = self._presenter
        event = presenter.console.event("status").raw(self._fixed)
        event.put("theme", presenter.screen.theme).put("brightness", presenter.screen.brightness)
        event.put("state", presenter.state).put("step", presenter.step)
        event.put("problem", presenter.problem).put("dropped", presenter.drops)
        event.put("clock", self._conversation.clock.is_known())
        event.put("tool_runs", self._conversation.calls.runs)
        event.put("switch_us", self._theme.switch_us).put("evictions", self._dialler.evictions)
        self._put_memory()
        event.send()

    def _put_memory(self) -> None:
        with_garbage = gc.mem_alloc()
        event = self._presenter.console
        event.put("system_heap_free", system_heap()[0] or None)
        event.put("system_heap_lowest", system_heap()[2] or None)
        gc.collect()
        event.put("heap_used", gc.mem_alloc()).put("heap_freed", with_garbage - gc.mem_alloc())
        event.put("heap_total", _heap_total and _heap_total())
