"""Calls that the example in the docs leaves out. It prints nothing unless one fails."""

import asyncio
import datetime
import io
import os
import zipfile

from cairn_client import AuthenticatedClient, models as m
from cairn_client.api.access import create_token
from cairn_client.api.changes import commit, list_changes, read_file
from cairn_client.api.history import blame, diff, list_root, log, undo, zip_project
from cairn_client.api.projects import create_project, read_contract
from cairn_client.api.search import excerpt, grep

url = os.environ["CAIRN_URL"]
client = AuthenticatedClient(url, token=os.environ["CAIRN_TOKEN"])
PATH = "café/50% #1?.md"


def write(path=PATH, key="", by=client, **change):
    body = m.ChangeSet(message="Write", files=[m.FileChange(path=path, **change)])
    return commit.sync("calls", client=by, body=body, idempotency_key=key or os.urandom(8).hex())


assert create_project.sync(client=client, body=m.NewProject("calls")).kind == m.ProjectKind.FILES
assert create_project.sync(client=client, body=m.NewProject("calls")).code == m.ErrorCode.EXISTS
for reading in read_file, blame, excerpt:
    assert reading.sync("calls", "", client=client).status in (400, 404), reading

assert write(text="# A\n\na\n\n# B\n\nb\n").seq == 1
assert write(replace=m.Replacement("a", "one"), base=1).seq == 2
for _ in range(2):
    receipt = write(text="# A\n\na\n\n# B\n\ntwo\n", base=1, key="once")
    assert (receipt.seq, receipt.merged) == (3, [PATH])
assert read_file.sync("calls", PATH, client=client).payload.read() == b"# A\n\none\n\n# B\n\ntwo\n"
assert read_file.sync("calls", PATH, client=client, at=1).payload.read().endswith(b"b\n")

assert read_file.sync("calls", "missing.md", client=client).code == m.ErrorCode.NOT_FOUND
assert write(path=".env", text="KEY=1\n").violations[0].path == ".env"
issued = create_token.sync(client=client, body=m.NewToken(name="reader", projects=["calls"], role=m.NewTokenRole.READ))
assert write(append="c\n", by=AuthenticatedClient(url, token=issued.token)).code == m.ErrorCode.FORBIDDEN
assert write(append="c\n", by=AuthenticatedClient(url, token="wrong")).code == m.ErrorCode.UNAUTHORIZED

assert [entry.path for entry in list_root.sync("calls", client=client, recursive=True).entries] == [PATH]
assert [change.seq for change in log.sync("calls", client=client, limit=2).changes] == [3, 2]
assert "zone" in log.sync("calls", client=client, from_=datetime.datetime(2020, 1, 1)).detail
assert len(log.sync("calls", client=client, from_=datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)).changes) == 3
assert diff.sync("calls", client=client, from_=1, to=2).files[0].status == m.FileDiffStatus.MODIFIED
assert blame.sync("calls", PATH, client=client).lines[2].seq == 2
assert grep.sync("calls", client=client, body=m.GrepRequest("two")).matches[0].path == PATH
assert read_contract.sync("calls", client=client).max_files > 0
assert zipfile.ZipFile(io.BytesIO(zip_project.sync("calls", client=client).payload.read())).namelist()[-1].endswith(PATH)
assert undo.sync("calls", client=client, body=m.Undo(seq=2)).seq == 4
assert asyncio.run(list_changes.asyncio("calls", client=client, since=3)).changes[0].undoes == [2]
