"""The memory outside MicroPython's heap, which Wi-Fi and TLS live on."""

try:
    import esp32
except ImportError:
    esp32 = None  # type: ignore[assignment]


def system_heap() -> tuple[int, int, int]:
    """Bytes free, the largest block, and the fewest ever free. Zeros if the port cannot tell."""
    if not esp32:
        return 0, 0, 0
    _, free, largest, lowest = zip(*esp32.idf_heap_info(esp32.HEAP_DATA))  # noqa: B905
    return sum(free), max(largest), sum(lowest)
