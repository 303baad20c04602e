"""A client of the site, in this process."""

from fastapi.testclient import TestClient

from scaleqa_dagster.api import Library
from scaleqa_dagster.web.app import create_app


def visit(scaleqa, token=None, address="http://127.0.0.1"):
    return TestClient(create_app(Library(scaleqa.root), token), address)
