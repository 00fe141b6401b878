from tests.records.shop import shop

__all__ = ["shop"]
