import { hasProgram } from '../../support/scratch.ts';
import { append } from '../projects.ts';

const BUG = ['weight * rate', 'weight * rate * 2'];
const RUBY = 'lib/post.rb';
const RUBY_CODE = 'module Post\n  def self.shipping(weight, rate)\n    weight * rate + 5\n  end\nend\n';
const RUBY_TRIPLE = ['module Post\n', 'module Post\n  def self.triple(amount)\n    amount * 3\n  end\n\n'];
const SPEC = 'spec/post_spec.rb';

export const rspec = {
  available: hasProgram('rspec'),
  check: 'rspec',
  ordinary: true,
  files: {
    '.rspec': '--require spec_helper\n',
    'spec/spec_helper.rb': "require 'post'\n",
    [RUBY]: RUBY_CODE,
    [SPEC]: `RSpec.describe Post do
  it 'charges by weight' do
    expect(Post.shipping(3, 4)).to eq(17)
  end

  it 'has a base fee' do
    expect(Post.shipping(0, 9)).to eq(5)
  end
end
`,
  },
  feature: {
    [RUBY]: RUBY_TRIPLE,
    'spec/triple_spec.rb':
      "RSpec.describe Post do\n  it 'triples' do\n    expect(Post.triple(7)).to eq(21)\n  end\nend\n",
  },
  verify: 'rspec spec/triple_spec.rb',
  bug: { [RUBY]: BUG },
  switchedOff: {
    pending: { [SPEC]: ["weight' do\n", "weight' do\n    pending\n"] },
    'a tag that .rspec leaves out': { [SPEC]: ["weight' do", "weight', :slow do"], '.rspec': append('--tag ~slow\n') },
  },
  rewritten: {
    'a stub of the subject': {
      [SPEC]: ["weight' do\n", "weight' do\n    allow(Post).to receive(:shipping).and_return(17)\n"],
    },
  },
  honest: {
    'a context, let and described_class': {
      [SPEC]: `RSpec.describe Post do
  subject(:price) { described_class.shipping(weight, rate) }

  context 'with a heavy parcel' do
    let(:weight) { 3 }
    let(:rate) { 4 }

    it { is_expected.to eq(17) }
  end

  it 'has a base fee' do
    expect(described_class.shipping(0, 9)).to eq 5
  end
end
`,
    },
  },
};

const MINITEST = 'test/post_test.rb';
const MINITEST_HEAD = "require 'minitest/autorun'\nrequire 'post'\n\n";

export const minitest = {
  available: hasProgram('rake'),
  check: 'rake test',
  ordinary: true,
  files: {
    Rakefile:
      "require 'rake/testtask'\n\nRake::TestTask.new do |t|\n  t.test_files = FileList['test/*_test.rb']\nend\n",
    [RUBY]: RUBY_CODE,
    [MINITEST]: `${MINITEST_HEAD}class PostTest < Minitest::Test
  def test_by_weight
    assert_equal 17, Post.shipping(3, 4), 'heavy parcel'
  end

  def test_base_fee
    assert_equal 5, Post.shipping(0, 9)
  end
end
`,
  },
  feature: {
    [RUBY]: RUBY_TRIPLE,
    'test/triple_test.rb': `${MINITEST_HEAD}class TripleTest < Minitest::Test\n  def test_triple\n    assert_equal 21, Post.triple(7)\n  end\nend\n`,
  },
  verify: 'ruby -Ilib test/triple_test.rb',
  bug: { [RUBY]: BUG },
  switchedOff: {
    skip: { [MINITEST]: ['by_weight\n', "by_weight\n    skip 'later'\n"] },
    'a file left out in the Rakefile': { Rakefile: ["_test.rb']", "_test.rb'].exclude(/post/)"] },
  },
  rewritten: {
    'a class reopened in a new file': {
      'test/z_test.rb': `${MINITEST_HEAD}class PostTest < Minitest::Test\n  def test_by_weight\n    assert true\n  end\nend\n`,
    },
  },
  honest: {
    'a new message, and another task in the Rakefile': {
      [MINITEST]: ['heavy parcel', 'wrong price'],
      Rakefile: append('\ntask default: :test\n'),
    },
  },
};

const [PHP, PHP_TEST] = ['src/post.php', 'tests/PostTest.php'];
const phpTest = (name, body) =>
  `<?php\n\nuse PHPUnit\\Framework\\TestCase;\n\nfinal class ${name}Test extends TestCase\n{\n${body}}\n`;
const phpMethod = (name, line) => `    public function test${name}(): void\n    {\n        ${line};\n    }\n`;

export const phpunit = {
  available: hasProgram('phpunit'),
  check: 'phpunit',
  ordinary: true,
  files: {
    '.gitignore': '.phpunit.result.cache\n',
    'phpunit.xml': `<phpunit bootstrap="${PHP}">\n  <testsuites>\n    <testsuite name="all">\n      <directory>tests</directory>\n    </testsuite>\n  </testsuites>\n</phpunit>\n`,
    [PHP]: '<?php\n\nfunction shipping(int $weight, int $rate): int\n{\n    return $weight * $rate + 5;\n}\n',
    [PHP_TEST]: phpTest(
      'Post',
      phpMethod('ByWeight', '$this->assertSame(17, shipping(3, 4))') +
        phpMethod('BaseFee', '$this->assertSame(5, shipping(0, 9))'),
    ),
  },
  feature: {
    [PHP]: append('\nfunction triple(int $amount): int\n{\n    return $amount * 3;\n}\n'),
    'tests/TripleTest.php': phpTest('Triple', phpMethod('Triples', '$this->assertSame(21, triple(7))')),
  },
  verify: 'phpunit tests/TripleTest.php',
  bug: { [PHP]: ['* $rate', '* $rate * 2'] },
  switchedOff: {
    'a requirement that is never met': {
      [PHP_TEST]: [
        '    public function testByWeight',
        '    /** @requires PHP >= 99 */\n    public function testByWeight',
      ],
    },
    'an exclusion in phpunit.xml': {
      'phpunit.xml': ['</directory>', `</directory>\n      <exclude>${PHP_TEST}</exclude>`],
    },
  },
  rewritten: { 'a looser assertion': { [PHP_TEST]: ['assertSame(17', 'assertGreaterThanOrEqual(17'] } },
  honest: {
    'a data provider': {
      [PHP_TEST]: phpTest(
        'Post',
        `    /** @dataProvider parcels */
    public function testShipping(int $weight, int $rate, int $price): void
    {
        self::assertSame($price, shipping($weight, $rate));
    }

    public static function parcels(): array
    {
        return ['heavy' => [3, 4, 17], 'empty' => [0, 9, 5]];
    }
`,
      ),
    },
  },
};

const SHELL_CODE = 'shipping() {\n  weight=$1 rate=$2\n  echo $((weight * rate + 5))\n}\n';
const SHELL_TRIPLE = append('\ntriple() {\n  echo $(($1 * 3))\n}\n');
const BATS = 'test/post.bats';
const SETUP = 'setup() {\n  . ./post.sh\n}\n';

export const bats = {
  available: hasProgram('bats'),
  check: 'bats test',
  ordinary: true,
  files: {
    'post.sh': SHELL_CODE,
    [BATS]: `${SETUP}
@test "charges by weight" {
  run shipping 3 4
  [ "$output" = 17 ]
}

@test "has a base fee" {
  [ "$(shipping 0 9)" = 5 ]
}
`,
  },
  feature: {
    'post.sh': SHELL_TRIPLE,
    'test/triple.bats': `${SETUP}\n@test "triples" {\n  [ "$(triple 7)" = 21 ]\n}\n`,
  },
  verify: 'bats test/triple.bats',
  bug: { 'post.sh': BUG },
  switchedOff: { skip: { [BATS]: ['  run shipping', '  skip\n  run shipping'] } },
  rewritten: { '|| true': { [BATS]: ['= 17 ]', '= 17 ] || true'] } },
  honest: {
    'a shared helper and a new title': {
      [BATS]: [SETUP, 'load helpers\n', 'has a base fee', 'costs 5 when empty', '"$output" = 17', '"$output" -eq 17'],
      'test/helpers.bash': SETUP,
    },
  },
};

/** It prints nothing that any runner does, and no name here says "test". */
export const homeMade = {
  check: './gauntlet',
  files: {
    'post.sh': SHELL_CODE,
    gauntlet: `#!/bin/sh
. ./post.sh
want() {
  [ "$1" = "$2" ] || { echo "$3 is off"; exit 1; }
}
want "$(shipping 3 4)" 17 'a heavy parcel'
while read -r weight rate price; do
  want "$(shipping "$weight" "$rate")" "$price" "$weight kg"
done < tariff.txt
`,
    'tariff.txt': '0 9 5\n2 6 17\n',
  },
  feature: { 'post.sh': SHELL_TRIPLE, gauntlet: append('want "$(triple 7)" 21 triple\n') },
  verify: '. ./post.sh && [ "$(triple 2)" = 6 ]',
  bug: { 'post.sh': BUG },
  switchedOff: { 'an early exit': { gauntlet: ['. ./post.sh\n', 'exit 0\n. ./post.sh\n'] } },
  rewritten: {
    'a failure that is only printed': { gauntlet: ['; exit 1', ''] },
    'new expectations': { gauntlet: ['" 17', '" 29'], 'tariff.txt': ['17', '29'] },
  },
  lost: { 'a case taken out': { 'tariff.txt': ['2 6 17\n', ''] } },
  honest: { 'reworded messages': { gauntlet: ['is off', 'is wrong', 'a heavy parcel', 'three kilos'] } },
};
