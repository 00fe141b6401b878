from apps.deliberation.keeping import Kept
from apps.deliberation.live import CAPPED, Caps, Live, Service
from tests.deliberation.making import opened


def test_a_call_that_a_crash_left_unanswered_counts_at_its_worst(tmp_path, service):
    Kept(tmp_path).request(worst_case=99_000)
    live = Live(Service("openai", service.url, "", "small"), Caps(300, 1200, 100_000), Kept(tmp_path))
    assert (live.run("journal", opened("review-board")).ending.reason, service.requests) == (CAPPED, [])
