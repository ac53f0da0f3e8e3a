from tests.ingest.conftest import new_shop, shop  # noqa: F401
