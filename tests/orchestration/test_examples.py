"""The processes in examples/."""

import json
from pathlib import Path

import pytest

from tests.support.frames import ROOT
from tests.support.runs import Flow


def example(name, **inputs):
    Path("inputs.json").write_text(json.dumps(inputs))
    entry = ROOT / f"examples/{name}.py"
    return Flow.create("--process-id", name, "--entry", entry, "--inputs", "inputs.json")


def finish(run, *answers):
    return run.answer_all(*answers)["output"]


def test_build_and_test():
    output = finish(example("build_and_test", build="echo 1 > app", test="cat app"))
    assert (output["success"], output["tests"]["stdout"]) == (True, "1\n")


@pytest.mark.parametrize(
    ("lint", "answers", "output"),
    [
        ("true", [{"summary": "Fine"}], {"success": True, "review": "Fine"}),
        ("false", [{"approved": True}, {"summary": "Hm"}], {"success": True, "review": "Hm"}),
        ("false", [{"approved": False}], {"success": False, "failures": ["lint exited with 1"]}),
    ],
)
def test_the_ci_pipeline(lint, answers, output):
    assert finish(example("ci_pipeline", build="true", lint=lint, test="true"), *answers) == output


def test_a_feature_is_reworked_until_it_scores_well():
    yes = {"approved": True}
    answers = "found", "plan", yes, "work", {"overall": 60}, "work", {"overall": 90}, yes
    output = finish(example("feature", feature="coupons"), *answers)
    assert output == {"success": True, "iterations": 2, "quality": 90}
