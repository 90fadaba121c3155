"""Sync URLs: what users type, the form that is stored, and the transport each one means."""

import os
import re
from collections.abc import Mapping
from hashlib import sha256
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from gitsentry.base.errors import SentryError
from gitsentry.git.process import Git
from gitsentry.project import Project
from gitsentry.sync.settings import GLOBAL_URL, URL
from gitsentry.sync.transports import nats_url
from gitsentry.sync.transports.contract import Transport, without_credentials
from gitsentry.sync.transports.folder import Folder
from gitsentry.sync.transports.git import GitRemote

S3_OPTIONS = ("endpoint", "region", "profile")
_FORMS = (
    "Give s3://BUCKET/PREFIX, nats://HOST/NAME, a git URL, path or remote name, or file:///FOLDER."
)
_ACCESS = r"^((credential|http|url|ssh|protocol)\.|core\.(sshcommand|askpass|gitproxy)$)"


def configured(project: Project) -> str:
    return project.settings.get(GLOBAL_URL if project.is_global else URL)


def configure(project: Project, url: str) -> None:
    """Store the URL in git config; an empty one removes it."""
    git, scope, key = (
        (Git(env={"GIT_DIR": os.devnull}), "--global", "sentry.sync.globalUrl")
        if project.is_global
        else (project.repo, "--local", "sentry.sync.url")
    )
    change = ("--replace-all", key, url) if url else ("--unset-all", key)
    git.run("config", scope, *change, ok=(0, 5))
    project.settings = type(project.settings)(None if project.is_global else project.repo)


def normalised(project: Project, typed: str, options: Mapping[str, str]) -> str:
    """The URL in a form that means the same from any folder. A new sync folder is created."""
    typed = typed.strip()
    if typed.lower().startswith("s3://"):
        bucket, prefix, given = _s3_parts(typed)
        query = urlencode(given | dict(options), safe=":/@")
        url = f"s3://{bucket}/{prefix}" + (f"?{query}" if query else "")
        _s3_parts(url)
        return url
    if options:
        raise SentryError(f"--{next(iter(options))} applies only to an s3:// URL")
    if nats_url.is_nats(typed):
        nats_url.parse(typed)
        return typed
    if _remote_url(project, typed) or (path := _local_path(typed)) is None:
        return typed
    if not typed or not (os.path.exists(path) or re.search(r"[/\\]", typed)):
        raise SentryError(f"{typed!r} is not a URL, a folder or the name of a remote", _FORMS)
    path = os.path.abspath(path)
    if _is_repository(path):
        return path
    if path.endswith(".git") and not os.path.exists(path):
        raise SentryError(f"there is no git repository at {path}", "Create it: `git init --bare`.")
    os.makedirs(path, exist_ok=True)
    return "file://" + ("/" if not path.startswith("/") else "") + path.replace("%", "%25")


def connect(project: Project, url: str) -> Transport:
    if url.lower().startswith("s3://"):
        from gitsentry.sync.transports.s3 import S3

        return S3(*_s3_parts(url))
    if nats_url.is_nats(url):
        from gitsentry.sync.transports.nats import stream

        return stream(nats_url.parse(url))
    named = _remote_url(project, url)
    url = named or url
    if (path := _local_path(url)) is not None:
        url = os.path.join(project.home if project.is_global else project.repo.root, path)
        if not named and not _is_repository(url):
            return Folder(url)
    mirror = project.path("sync", f"mirror-{digest(url)}.git")
    if project.is_global:
        return GitRemote(url, mirror)
    everywhere = Git(env={"GIT_DIR": os.devnull}).config(_ACCESS)
    access = [entry for entry in project.repo.config(_ACCESS) if entry not in everywhere]
    return GitRemote(url, mirror, access, project.repo.object_format if named else "sha1")


def digest(url: str) -> str:
    """Tells URLs apart, and stays the same when a password changes."""
    return sha256(os.fsencode(without_credentials(url))).hexdigest()[:16]


def origin(project: Project) -> str:
    """`host/path` of the project's origin, however it is reached; empty if that is local."""
    url = _remote_url(project, "origin")
    if _local_path(url) is not None:
        return ""
    place = re.sub(r"^\w+://|^[^/]*@", "", without_credentials(url))
    return re.sub(r":(\d+/)?", "/", place, count=1).rstrip("/").removesuffix(".git").lower()


def _remote_url(project: Project, name: str) -> str:
    if project.is_global or not name or ":" in name or os.path.isabs(name):
        return ""
    return project.repo.text("config", "--get", f"remote.{name}.url", ok=(0, 1))


def _local_path(url: str) -> str | None:
    if url.lower().startswith("file://"):
        path = unquote(url[len("file://") :]).removeprefix("localhost")
        return os.path.expanduser(re.sub(r"^/(?=[A-Za-z]:)", "", path))
    return None if re.match(r"[^/\\]{2,}:", url) else os.path.expanduser(url)


def _is_repository(path: str) -> bool:
    return os.path.exists(os.path.join(path, ".git")) or all(
        os.path.exists(os.path.join(path, name)) for name in ("HEAD", "objects", "refs")
    )


def _s3_parts(url: str) -> tuple[str, str, dict[str, str]]:
    if re.search(r"://[^/]*@|^\w+://[^/?]*:", url):
        raise SentryError(
            "an s3:// URL takes no credentials or port",
            "Use --endpoint for the server, and --profile or AWS's variables for the keys.",
        )
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query))
    if not parts.netloc or options.keys() - S3_OPTIONS:
        raise SentryError(
            "the URL is not of the form s3://BUCKET/PREFIX",
            f"After `?` it may have only {', '.join(S3_OPTIONS)}.",
        )
    return parts.netloc, parts.path.strip("/"), options
