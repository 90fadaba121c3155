"""A prefix in a bucket of S3 or of a server that speaks its protocol."""

import re
import shutil
from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from hashlib import file_digest, md5

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as NoConnection

from gitsentry.sync.transports.contract import NAME, Raced, Stat, Unreachable

PAGE = 1000
ATTEMPTS = 4
_RACES = ("NoSuchKey", "PreconditionFailed", "ConditionalRequestConflict")
_LOCKED = ("AccessDenied", "InvalidRequest", "ObjectLocked")  # what servers say of a kept version
_CREDENTIALS = "Check your AWS credentials, or choose others with --profile."
_REGION = "Give the bucket's region with --region."
_HINTS = {
    "NoSuchBucket": "Create the bucket, or check its name and --endpoint.",
    "AccessDenied": "Your AWS credentials must be allowed to list, get, put and delete there.",
    "InvalidAccessKeyId": _CREDENTIALS,
    "SignatureDoesNotMatch": _CREDENTIALS,
    "ExpiredToken": _CREDENTIALS,
    "InvalidToken": _CREDENTIALS,
    "AuthorizationHeaderMalformed": _REGION,
    "PermanentRedirect": _REGION,
    "RequestTimeTooSkewed": "Set this machine's clock.",
}


class S3:
    def __init__(self, bucket: str, prefix: str, options: Mapping[str, str]) -> None:
        self._bucket = bucket
        self._prefix = f"{prefix}/" if prefix else ""
        self._conditional = True
        config = Config(
            retries={"mode": "standard", "total_max_attempts": ATTEMPTS},
            connect_timeout=10,
            read_timeout=60,
            # The newer default sends checksums that R2 and older servers reject.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        with self._explained():
            session = boto3.Session(
                profile_name=options.get("profile"), region_name=options.get("region")
            )
            self._client = session.client("s3", endpoint_url=options.get("endpoint"), config=config)

    def list(self) -> dict[str, Stat]:
        found = {}
        with self._explained():
            for page in self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket,
                Prefix=self._prefix,
                Delimiter="/",
                PaginationConfig={"PageSize": PAGE},
            ):
                for item in page.get("Contents", ()):
                    if NAME.fullmatch(name := item["Key"].removeprefix(self._prefix)):
                        found[name] = Stat(item["Size"], item["ETag"])
        return found

    def download(self, name: str, path: str) -> None:
        with self._explained(name), open(path, "wb") as out:
            reply = self._client.get_object(Bucket=self._bucket, Key=self._prefix + name)
            shutil.copyfileobj(reply["Body"], out)

    def upload(self, name: str, path: str) -> None:
        with self._explained(name), open(path, "rb") as body:
            key = self._prefix + name
            # Object Lock needs a checksum, and this is the one that every server takes.
            digest = b64encode(file_digest(body, partial(md5, usedforsecurity=False)).digest())
            put = partial(
                self._client.put_object, Bucket=self._bucket, Key=key, ContentMD5=digest.decode()
            )
            if self._conditional:
                try:
                    body.seek(0)
                    put(Body=body, IfNoneMatch="*")
                    return
                except ClientError as error:
                    if _code(error) not in ("NotImplemented", "501"):
                        raise
                    self._conditional = False
            # Backblaze B2 has no conditional write. Only rosters can compete for a name.
            if self._client.list_objects_v2(Bucket=self._bucket, Prefix=key).get("Contents"):
                raise Raced(name)
            body.seek(0)
            put(Body=body)

    def delete(self, names: Collection[str], *, purge: bool) -> None:
        with self._explained():
            for name in names:  # one by one, since a batch needs a checksum that servers dispute
                key = self._prefix + name
                gone = [self._delete_version(key, version) for version in self._versions(key)]
                if not (gone and all(gone)):  # hides the versions that have to stay
                    self._client.delete_object(Bucket=self._bucket, Key=key)

    def _delete_version(self, key: str, version: str) -> bool:
        try:
            self._client.delete_object(Bucket=self._bucket, Key=key, VersionId=version)
        except ClientError as error:
            if _code(error) not in _LOCKED:
                raise
            return False
        return True

    def _versions(self, key: str) -> tuple[str, ...]:
        """Empty unless the bucket keeps versions and lets us see them.

        They go even without `purge`: a record in one of them may be erased later.
        """
        try:
            reply = self._client.list_object_versions(Bucket=self._bucket, Prefix=key)
        except ClientError:
            return ()
        return tuple(v["VersionId"] for v in reply.get("Versions", ()) if v["VersionId"] != "null")

    @contextmanager
    def _explained(self, name: str = "") -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            if (code := _code(error)) in _RACES:
                raise Raced(name) from None
            said = error.response.get("Error", {}).get("Message")
            raise Unreachable(
                f"S3 answered {code} to {error.operation_name} on the bucket {self._bucket}"
                + (f": {said}" if said else ""),
                _HINTS.get(code, ""),
            ) from None
        except (NoConnection, HTTPClientError, ValueError) as error:
            raise Unreachable(
                f"S3 cannot be reached: {error}", "Check the endpoint and your network."
            ) from None
        except BotoCoreError as error:
            hint = _CREDENTIALS if re.search("credential|profile|token", str(error), re.I) else ""
            raise Unreachable(f"S3 cannot be used: {error}", hint) from None


def _code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")
