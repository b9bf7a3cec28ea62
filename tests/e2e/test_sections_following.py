"""Sections that last until a future or a coroutine has completed."""

from support.checks import about_ms


def test_a_section_ends_with_its_work(each_way):
    outcome = each_way(program="sections/following")
    finished = ["promised", "deferred", "joined", "continued", "lambda", "added up", "awaitable"]
    assert outcome.statuses == {
        **dict.fromkeys(finished, "passed"), **dict.fromkeys(["threw", "threw later"], "failed"),
        **{f"dropped {kind}": "interrupted" for kind in ("unasked", "promise", "continuation", "task")}}
    for name in finished:
        assert outcome.work(name) == {"inside"}, name
        assert outcome.sections[name].profile().inclusive("inside") == about_ms(80 if name == "added up"
                                                                                else 40)
    assert "dropped unfinished" in outcome.sections["dropped task"]["reason"]


def test_without_profiling_the_results_are_the_same(direct):
    assert not direct("unprofiled", program="sections/following", env={"CASEPROF_ENABLE": "false"}).sections
