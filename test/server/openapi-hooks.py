"""Steers schemathesis to things that exist, and keeps it from locking itself out or naming another host."""

import os
import zlib

import schemathesis

FILES = ["notes.md", "data/table.csv", "lease.pdf", "gone.md", "page.md"]
SEQS = {"at", "base", "before", "from", "seq", "since", "to"}


@schemathesis.hook
def before_call(context, case, kwargs):
    names = case.path_parameters or {}
    route = case.operation.path
    # Three in four are steered. The seed decides the case, and the case decides this.
    chance = zlib.crc32(repr((names, case.query, case.body)).encode())
    if chance % 4:
        path = FILES[chance // 4 % len(FILES)]
        steer([case.query, case.body], path)
        if "path" in names:
            names["path"] = "data" if "/tree/" in route or "/zip/" in route else path
        if "repository" in names:
            names["repository"] = "plain.git"
    if "project" in names and (chance % 8 or names["project"] in ("plain", "wiki")):
        names["project"] = project_for(case.method, route)
    if names.get("id") == os.environ["CAIRN_TEST_TOKEN_ID"]:
        names["id"] = "other"
    if isinstance(case.body, dict) and "url" in case.body:
        case.body["url"] = os.environ["CAIRN_URL"] + "/healthz"


def steer(value, path):
    if isinstance(value, list):
        for item in value:
            steer(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in SEQS and type(item) in (int, str) and str(item).isascii() and str(item).isdigit():
                value[key] = type(item)(int(str(item)[-1]) % 2 + 1)
            elif key == "path" and isinstance(item, str):
                value[key] = path
            else:
                steer(item, path)


def project_for(method, route):
    if method != "GET" and route.endswith("/contract"):
        return "ruled"
    if method != "GET" and route.endswith(("{project}", "/purge", "/membership")):
        return "doomed"
    return "wiki" if "/wiki" in route else "plain"
