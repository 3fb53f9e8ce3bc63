<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="CalcTest" file="/project/CalcTest.php" tests="4" assertions="3" errors="0" warnings="0" failures="1" skipped="1" time="0.010259">
    <testcase name="testAdds" class="CalcTest" classname="CalcTest" file="/project/CalcTest.php" line="2" assertions="1" time="0.007804"/>
    <testcase name="testSubtracts" class="CalcTest" classname="CalcTest" file="/project/CalcTest.php" line="3" assertions="1" time="0.002105">
      <failure type="PHPUnit\Framework\ExpectationFailedException">CalcTest::testSubtracts
Failed asserting that 2 is identical to 1.

/project/CalcTest.php:3</failure>
    </testcase>
    <testcase name="testDivides" class="CalcTest" classname="CalcTest" file="/project/CalcTest.php" line="4" assertions="0" time="0.000317">
      <skipped/>
    </testcase>
    <testcase name="testStandsAlone" class="CalcTest" classname="CalcTest" file="/project/CalcTest.php" line="5" assertions="1" time="0.000032"/>
  </testsuite>
</testsuites>
