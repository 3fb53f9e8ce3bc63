<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="CalcTest" tests="4" skipped="1" failures="0" errors="0" timestamp="2026-12-31T10:57:21.210Z" time="0.078">
  <properties/>
  <testcase name="standsAlone" classname="CalcTest" time="0.041"/>
  <testcase name="adds" classname="CalcTest" time="0.0"/>
  <testcase name="subtracts" classname="CalcTest" time="0.0"/>
  <testcase name="divides" classname="CalcTest" time="0.0">
    <skipped/>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
