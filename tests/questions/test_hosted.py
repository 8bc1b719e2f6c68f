import pytest

from pipeline.collect.database import hosted_sheets
from pipeline.collect.hosting.site import Hosting, open_site
from tests.hosting.conftest import Visitor
from tests.study.builders import exported_study


@pytest.mark.parametrize(
    ("question", "refused", "first", "second", "counted"),
    [("identify", ("B9", "1"), "B1", "D2", "B1"), ("rate", ("8 1", "3"), "1 2", "7 7", "7 7")],
)
def test_the_server_takes_what_the_question_does(
    tmp_path, question, refused, first, second, counted
):
    study = exported_study(tmp_path, 1, question=question)
    trial = study.trials()[0]
    with open_site(Hosting(tmp_path / "corpus", study.out, study.study)) as site:
        visitor = Visitor(site)
        assert [visitor.answer(trial, choice).status_code for choice in refused] == [400, 400]
        for choice in (first, first, second):
            reply = visitor.answer(trial, choice, seconds=None)
        assert reply.json["result"]["answers"][trial.trial]["choice"] == counted
    ((answer,),) = (sheet.answers for sheet in hosted_sheets(study.study))
    assert (answer.choice, answer.seconds) == (counted, None)
