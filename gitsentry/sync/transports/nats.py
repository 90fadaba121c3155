"""A stream of a NATS server with JetStream, which also tells listeners of each new object.

An object is its parts, one message each, and then a label on the subject of its name. The server
takes a label only if that subject is unchanged since the upload began. The object store of NATS
has no such condition, so two writers could replace each other's roster there.
"""

import asyncio
import errno
import os
import re
import threading
from collections.abc import Awaitable, Callable, Collection, Iterable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple, TypeVar

from gitsentry.base.errors import SentryError
from gitsentry.sync.refusals import Tampered
from gitsentry.sync.transports.contract import NAME, Raced, Stat, Unreachable
from gitsentry.sync.transports.nats_url import Place

try:
    from nats import errors
    from nats.aio.client import Client
    from nats.js import JetStreamContext
    from nats.js.api import DiscardPolicy, Header, StorageType
    from nats.js.errors import APIError, NoStreamResponseError, NotFoundError
except ImportError:
    raise SentryError(
        "syncing through NATS needs its client", "Install gitsentry with its `nats` extra."
    ) from None

PART = 512 << 10
SECONDS = 30  # for one answer
_AT_ONCE = 64  # labels that are asked for
_HEADROOM = 512  # bytes of a message that its headers may need
_WRONG_SEQUENCE = 10071
_LABEL = re.compile(rb"([0-9a-f]{16}) (\d{1,12})")
T = TypeVar("T")


class _Label(NamedTuple):
    sequence: int = 0  # of the last message on the name's subject
    upload: str = ""  # empty if there is no object
    size: int = 0


@cache
def stream(place: Place) -> "Stream":
    """One for each process, so that its connection outlives a sync."""
    return Stream(place)


class Stream:
    def __init__(self, place: Place) -> None:
        self.on_news: Callable[[], None] = lambda: None  # also called when the connection is lost
        self._place = place
        self._name = f"gitsentry-{place.name}"
        self._root = f"gitsentry.{place.name}"
        self._client = Client()
        self._js: JetStreamContext
        self._complaint = ""
        self._turn = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def list(self) -> dict[str, Stat]:
        return self._run(self._list)

    def download(self, name: str, path: str) -> None:
        self._run(partial(self._download, name, path))

    def upload(self, name: str, path: str) -> None:
        self._run(partial(self._upload, name, path))

    def delete(self, names: Collection[str], *, purge: bool) -> None:
        self._run(partial(self._delete, names, purge))

    async def _list(self) -> dict[str, Stat]:
        names = [name for name in await self._subjects("names") if NAME.fullmatch(name)]
        labels = await self._labels(names)
        return {name: Stat(x.size, x.upload) for name, x in labels.items() if x.upload}

    async def _download(self, name: str, path: str) -> None:
        if not (label := await self._label(name)).upload:
            raise Raced(name)
        with open(path, "wb") as out:
            while out.tell() < label.size:
                subject = f"{self._root}.parts.{name}.{label.upload}.{out.tell()}"
                _, part = await self._last(subject)
                if not part:
                    raise Tampered(name) if await self._label(name) == label else Raced(name)
                out.write(part)

    async def _upload(self, name: str, path: str) -> None:
        await self._ensure()
        if (before := await self._label(name)).upload:
            raise Raced(name)
        upload, most = os.urandom(8).hex(), min(PART, self._client.max_payload - _HEADROOM)
        parts, size = f"{self._root}.parts.{name}.{upload}", 0
        try:
            with open(path, "rb") as source:
                while part := source.read(most):
                    await self._js.publish(f"{parts}.{size}", part)
                    size += len(part)
        except APIError:  # a stream that is full must not stay so
            await self._js.purge_stream(self._name, subject=f"{parts}.*")
            raise
        if not await self._relabel(name, before, f"{upload} {size}"):
            await self._js.purge_stream(self._name, subject=f"{parts}.*")
            raise Raced(name)
        await self._client.publish(f"{self._root}.news")
        await self._client.flush(SECONDS)

    async def _delete(self, names: Collection[str], purge: bool) -> None:
        for name, label in (await self._labels(names)).items():
            if label.upload:
                for subject in (f"names.{name}", f"parts.{name}.{label.upload}.*"):
                    await self._js.purge_stream(self._name, subject=f"{self._root}.{subject}")
        if purge:
            await self._clear_unfinished()

    async def _clear_unfinished(self) -> None:
        """A killed upload may hold an erased body. A live one loses its claim, and tries again."""
        uploads = {tuple(part.rsplit(".", 2)[:2]) for part in await self._subjects("parts")}
        labels = await self._labels({upload[0] for upload in uploads})
        for name, upload in (pair for pair in uploads if len(pair) == 2):
            label = labels[name]
            if label.upload != upload and (label.upload or await self._relabel(name, label, "")):
                await self._js.purge_stream(
                    self._name, subject=f"{self._root}.parts.{name}.{upload}.*"
                )

    async def _ensure(self) -> None:
        try:
            await self._js.stream_info(self._name)
        except NotFoundError:
            await self._js.add_stream(
                name=self._name,
                subjects=[f"{self._root}.names.>", f"{self._root}.parts.>"],
                storage=StorageType.FILE,
                discard=DiscardPolicy.NEW,  # at a limit, old objects must not make room
            )

    async def _subjects(self, kind: str) -> Iterable[str]:
        prefix = f"{self._root}.{kind}."
        try:
            info = await self._js.stream_info(self._name, subjects_filter=f"{prefix}>")
        except NotFoundError:
            return ()
        return [subject.removeprefix(prefix) for subject in info.state.subjects or ()]

    async def _last(self, subject: str) -> tuple[int, bytes]:
        try:
            message = await self._js.get_last_msg(self._name, subject)
        except NotFoundError:
            return 0, b""
        return message.seq or 0, message.data or b""

    async def _label(self, name: str) -> _Label:
        sequence, text = await self._last(f"{self._root}.names.{name}")
        found = _LABEL.fullmatch(text)
        return _Label(sequence, found[1].decode(), int(found[2])) if found else _Label(sequence)

    async def _labels(self, names: Collection[str]) -> dict[str, _Label]:
        found: dict[str, _Label] = {}
        ordered = sorted(names)
        for start in range(0, len(ordered), _AT_ONCE):
            some = ordered[start : start + _AT_ONCE]
            found |= zip(some, await asyncio.gather(*map(self._label, some)), strict=True)
        return found

    async def _relabel(self, name: str, before: _Label, text: str) -> bool:
        condition = {Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value: str(before.sequence)}
        try:
            await self._js.publish(f"{self._root}.names.{name}", text.encode(), headers=condition)
        except APIError as error:
            if error.err_code != _WRONG_SEQUENCE:
                raise
            return False
        return True

    def _run(self, work: Callable[[], Awaitable[T]]) -> T:
        return asyncio.run_coroutine_threadsafe(self._connected(work), self._loop).result()

    async def _connected(self, work: Callable[[], Awaitable[T]]) -> T:
        async with self._turn:
            self._complaint = ""
            try:
                if not self._client.is_connected:
                    await self._connect()
                return await work()
            except (errors.Error, OSError) as error:
                if getattr(error, "filename", None) or getattr(error, "errno", 0) == errno.ENOSPC:
                    raise  # of the local copy
                refusal = self._explained(error)
                if not isinstance(error, APIError):  # the connection may be dead without knowing
                    with suppress(errors.Error, OSError):
                        await self._client.close()
                raise refusal from None

    async def _connect(self) -> None:
        client, is_up = Client(), False

        async def note(error: Exception) -> None:
            self._complaint = str(error)

        async def tell(*_: object) -> None:
            if is_up:
                self.on_news()

        place = self._place
        await client.connect(
            place.server,
            name="gitsentry",
            user=place.user if place.password else None,
            password=place.password or None,
            token=None if place.password else place.user or None,
            no_echo=True,
            connect_timeout=10,
            ping_interval=30,
            allow_reconnect=False,  # a request that waited through it would be answered by nobody
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            error_cb=note,
            closed_cb=tell,
        )
        self._client, self._js, is_up = client, client.jetstream(timeout=SECONDS), True
        await client.subscribe(f"{self._root}.news", cb=tell)

    def _explained(self, error: Exception) -> Unreachable:
        said = self._complaint or str(error) or "it did not answer in time"
        hint = "Check the URL, and that the server runs."
        if isinstance(error, APIError) and error.description:
            said, hint = error.description, f"Check the limits of the stream {self._name}."
        elif isinstance(error, NoStreamResponseError):
            hint = f"The stream {self._name} must take {self._root}.names.> and .parts.>."
        elif isinstance(error, APIError):
            said, hint = "JetStream is off", "Start it with `--jetstream`."
        elif "authorization" in said.lower():
            hint = "Check the user and password, or the token, in the URL."
        elif "permissions" in said.lower():
            hint = f"This user needs {self._root}.>, $JS.API.STREAM.> and _INBOX.>."
        said = said.removeprefix("nats: ")
        return Unreachable(f"the NATS server {self._place.server} cannot be used: {said}", hint)
