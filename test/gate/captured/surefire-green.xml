<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="CalcTest" time="0.416" tests="4" errors="0" skipped="1" failures="0">
  <testcase name="standsAlone" classname="CalcTest" time="0.019"/>
  <testcase name="adds" classname="CalcTest" time="0"/>
  <testcase name="subtracts" classname="CalcTest" time="0"/>
  <testcase name="divides" classname="CalcTest" time="0">
    <skipped/>
  </testcase>
</testsuite>