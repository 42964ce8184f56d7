"""What someone at a prompt finds."""

import inspect
import subprocess
import sys
from dataclasses import fields

import kinegait


def test_extract_names_and_describes_every_setting():
    names = [setting.name for setting in fields(kinegait.Settings)]
    assert set(inspect.signature(kinegait.extract).parameters) == {"source", *names}
    assert [name for name in names if name not in kinegait.extract.__doc__] == []


def test_subpackages_are_attributes_and_a_report_needs_no_matplotlib():
    code = "import sys, kinegait; kinegait.export.write_report; assert 'matplotlib' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", f"{code}; kinegait.recognition; kinegait.simulate.simulate"], check=True
    )


def test_a_result_prints_in_a_few_lines(clip, true_analysis):
    text = repr(true_analysis(clip, height_m=1.75))
    assert "speed_m_s=1.25" in text and len(text) < 400
