"""A fault at every request in turn."""

import itertools

from mock_namenode import faults

FAULTS = {
    "refused": lambda: [faults.refuse()],
    "reply lost": lambda: [faults.lose_reply()],
    "request cut": lambda: [faults.cut_request(5)],
    "reply cut": lambda: [faults.cut_reply(5)],
    "datanode died": lambda: [faults.abandon(5)],
    "lease held": lambda: [faults.hold(5)],
    "late": lambda: [faults.late()],
    "bit flipped": lambda: [faults.flip_request_bit(3)],
    "502": lambda: [faults.bad_gateway()],
    "502 after applying": lambda: [faults.bad_gateway(applied=True)],
    "standby": lambda: [faults.exception("StandbyException")],
}


def each_request(mock, name):
    """Yields (n, fault), armed at the nth request, until a run ends before that request."""
    for n in itertools.count(1):
        fault = mock.fault(*FAULTS[name](), nth=n)
        yield n, fault
        fault.cancel()
        if not fault.fired:
            assert n > 2, "the command made hardly any requests"
            return
