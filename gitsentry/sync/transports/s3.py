"""A prefix in a bucket of S3 or of a server that speaks its protocol."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from gitsentry.sync.transports.contract import NAME, Raced, Stat, Unreachable

PAGE = 1000
ATTEMPTS = 4
_RACES = ("NoSuchKey", "PreconditionFailed", "ConditionalRequestConflict")


class S3:
    def __init__(self, bucket: str, prefix: str, options: Mapping[str, str]) -> None:
        self._bucket = bucket
        self._prefix = f"{prefix}/" if prefix else ""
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
            self._client.put_object(
                Bucket=self._bucket, Key=self._prefix + name, Body=body, IfNoneMatch="*"
            )

    def delete(self, names: Collection[str], *, purge: bool) -> None:
        with self._explained():
            for name in names:  # one by one, since a batch needs a checksum that servers dispute
                key = self._prefix + name
                versions = self._versions(key)
                for version in versions:
                    self._client.delete_object(Bucket=self._bucket, Key=key, VersionId=version)
                if not versions:
                    self._client.delete_object(Bucket=self._bucket, Key=key)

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
            code = error.response.get("Error", {}).get("Code", "")
            if code in _RACES:
                raise Raced(name) from None
            raise Unreachable(
                f"S3 answered {code} to {error.operation_name} on the bucket {self._bucket}",
                "Check that the bucket exists and that your AWS credentials may use it.",
            ) from None
        except (BotoCoreError, ValueError) as error:
            raise Unreachable(
                f"S3 cannot be reached: {error}", "Check the endpoint and your AWS credentials."
            ) from None
