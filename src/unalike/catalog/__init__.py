"""Items, their ids, titles and features, and the folder that stores them."""

from unalike.catalog.catalog import Catalog, as_catalog
from unalike.catalog.folder import Info

__all__ = ["Catalog", "Info", "as_catalog"]
