<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" errors="0" failures="1" skipped="1" tests="4" time="0.116" timestamp="2026-12-31T10:57:53.135314"><testcase classname="test_calc.Calc" name="test_adds" time="0.001" /><testcase classname="test_calc.Calc" name="test_divides" time="0.001"><skipped type="pytest.skip" message="later">/project/test_calc.py:8: later</skipped></testcase><testcase classname="test_calc.Calc" name="test_subtracts" time="0.001"><failure message="AssertionError: 1 != 2">self = &lt;test_calc.Calc testMethod=test_subtracts&gt;

    def test_subtracts(self):
&gt;       self.assertEqual(1, 2)
E       AssertionError: 1 != 2

test_calc.py:7: AssertionError</failure></testcase><testcase classname="test_calc.Other" name="test_stands_alone" time="0.007" /></testsuite></testsuites>