<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="CalcTest" tests="4" skipped="1" failures="1" errors="0" timestamp="2026-12-31T10:58:32.333Z" time="0.03">
  <properties/>
  <testcase name="standsAlone" classname="CalcTest" time="0.005"/>
  <testcase name="adds" classname="CalcTest" time="0.0"/>
  <testcase name="subtracts" classname="CalcTest" time="0.016">
    <failure message="java.lang.AssertionError: expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;1&gt; but was:&lt;2&gt;
	at CalcTest.subtracts(CalcTest.java:2)
</failure>
  </testcase>
  <testcase name="divides" classname="CalcTest" time="0.001">
    <skipped/>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
