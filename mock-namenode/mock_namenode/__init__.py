"""An in-memory WebHDFS cluster for tests, with scripted faults."""

from . import faults
from .cluster import MockCluster
from .messages import BYPASS_HEADER, Reply, Request
from .script import Fault
from .settings import Settings

__all__ = ["BYPASS_HEADER", "Fault", "MockCluster", "Reply", "Request", "Settings", "faults"]
