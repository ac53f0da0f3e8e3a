from tests.delivery.conftest import with_people  # noqa: F401
