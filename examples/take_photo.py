"""Takes a photo on the takePhoto action, uploads it, and asks about it. Copy it as main.py.

It needs input_modalities = ["text", "image"] under [agent] in device.toml.
"""

from binascii import a2b_base64

from rhinopanel.agent import Agent
from rhinopanel.upload import Upload, UploadError

PLATFORM_URL = ""  # such as "https://iot.example.com". The local platform needs none
PHOTO = "/photo.png"
RED_SQUARE = (
    "iVBORw0KGgoAAAANSUhEUgAAACAAAAAgAQMAAABJtOi3AAAAA1BMVEXcHh4Np/My"
    "AAAADElEQVR42mNgGNwAAACgAAGO+7G0AAAAAElFTkSuQmCC"
)


def capture(path: str) -> None:
    """Stands for a real camera."""
    with open(path, "wb") as file:
        file.write(a2b_base64(RED_SQUARE))


class Photographer:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._upload: Upload | None = None
        self._photo: dict | None = None

    def take_photo(self, action) -> None:
        """Returns at once. The action is answered when the upload has ended."""
        if self._upload:
            action.fail(409, "cameraBusy")
            return
        capture(PHOTO)
        self._action, self._upload = action, Upload(self._agent, PHOTO, PLATFORM_URL)

    def step(self) -> None:
        self._agent.step(0 if self._upload else 50)
        if self._upload:
            self._continue_upload(self._upload)
        elif self._photo and self._agent.state() == "ready":
            self._agent.ask([{"type": "text", "text": "What do you see?"}, self._photo])
            self._photo = None

    def _continue_upload(self, upload: Upload) -> None:
        try:
            self._photo = upload.step()
        except UploadError as error:
            self._action.fail(500, str(error))
            self._upload = None
        else:
            if self._photo:
                self._action.succeed({"fileUri": self._photo["contentRef"]})
                self._upload = None


agent = Agent()
photographer = Photographer(agent)
agent.add_action("takePhoto", photographer.take_photo)
while True:
    photographer.step()
