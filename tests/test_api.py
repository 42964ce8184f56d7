"""What someone at a prompt finds."""

import inspect
import re
import subprocess
import sys
from dataclasses import fields

import pytest

import kinegait


def test_extract_names_and_describes_every_setting():
    names = [setting.name for setting in fields(kinegait.Settings)]
    assert set(inspect.signature(kinegait.extract).parameters) == {"source", "segmenter", *names}
    assert [name for name in names if name not in kinegait.extract.__doc__] == []


def test_subpackages_are_attributes_and_a_report_needs_no_matplotlib():
    code = "import sys, kinegait; kinegait.export.write_report; assert 'matplotlib' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", f"{code}; kinegait.recognition; kinegait.simulate.simulate"], check=True
    )


def test_a_result_prints_in_a_few_lines(clip, true_analysis):
    text = repr(true_analysis(clip, height_m=1.75))
    assert "speed_m_s=1.25" in text and len(text) < 400


def public_functions():
    members = [getattr(kinegait, name) for name in kinegait.__all__]
    members += [getattr(one, name) for one in members if inspect.ismodule(one) for name in one.__all__]
    return [member for member in members if inspect.isfunction(inspect.unwrap(member))]


@pytest.mark.parametrize("function", public_functions(), ids=lambda function: function.__name__)
def test_a_public_function_describes_its_parameters_and_has_an_example(function):
    text = inspect.getdoc(function)
    described = text.partition("Parameters\n----------\n")[2].partition("\n---")[0]
    headings = " ".join(line.partition(":")[0] for line in described.splitlines() if line[:1].strip())
    assert set(inspect.signature(function).parameters) <= set(re.findall(r"\w+", headings))
    assert ">>> " in text.partition("Examples\n--------\n")[2]
