<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="CalcTest" file="/project/CalcTest.php" tests="4" assertions="3" errors="0" warnings="0" failures="0" skipped="1" time="0.248434">
    <testcase name="testAdds" class="CalcTest" classname="CalcTest" file="/project/CalcTest.php" line="2" assertions="1" time="0.164139"/>
    <testcase name="testSubtracts" class="CalcTest" classname="CalcTest" file="/project/CalcTest.php" line="3" assertions="1" time="0.000101"/>
    <testcase name="testDivides" class="CalcTest" classname="CalcTest" file="/project/CalcTest.php" line="4" assertions="0" time="0.084140">
      <skipped/>
    </testcase>
    <testcase name="testStandsAlone" class="CalcTest" classname="CalcTest" file="/project/CalcTest.php" line="5" assertions="1" time="0.000054"/>
  </testsuite>
</testsuites>
