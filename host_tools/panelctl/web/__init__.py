"""The HTTP side of the local platform: the live page and the app API."""
