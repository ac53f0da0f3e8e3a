from tests.delivery.conftest import with_people

__all__ = ["with_people"]
