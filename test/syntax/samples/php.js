export const phpunit = {
  name: "PHPUnit",
  path: "tests/CartTest.php",
  text: `<?php
final class CartTest extends TestCase {
    use Totals;
    private Cart $cart;
    protected function setUp(): void { $this->cart = new Cart([1]); }

    public function testAdds(): void {
        $this->assertSame(3, add(1, 2), 'the sum');
        $this->assertEquals(1, $this->cart->total());
        $this->checkTotal($this->cart);
        $this->assertNull(pay(new Till()));
    }

    /** @test */
    public function refuses(): void {
        $this->expectException(RangeException::class);
        add(-1, 0);
    }

    /** @dataProvider squares */
    public function testSquares(int $given, int $want): void { $this->assertSame($want, square($given)); }
    public static function squares(): array { return ['one' => [1, 1], 'two' => [2, 4]]; }
}
`,
  helpers: {
    "tests/Totals.php": "<?php\ntrait Totals { function checkTotal($cart) { $this->assertTrue($cart->isValid()); } }\n",
    "tests/Till.php": "<?php\nclass Till { const RATE = 2; private $sum; function take($coin) { return $coin; } }\n",
  },
  honest: {
    "a renamed test": ["testAdds", "testSums"],
    "a static call with no message": ["$this->assertSame(3, add(1, 2), 'the sum')", "self::assertSame(3, add(1, 2))"],
    "types in a helper": [
      "private $sum; function take($coin)",
      "private int $sum; function take(int|float $coin): int",
    ],
    "a final constant": ["const RATE", "final const RATE"],
    "a stricter assertion": ["assertEquals", "assertSame"],
    "an attribute for an annotation": ["/** @dataProvider squares */", "#[DataProvider('squares')]"],
    "a test marked by an attribute": ["/** @test */", "#[Test]"],
    "a further row": ["[2, 4]]", "[2, 4], 'three' => [3, 9]]"],
    "an extracted variable": ["$this->assertSame(3, add(1, 2)", "$sum = add(1, 2); $this->assertSame(3, $sum"],
    "a test that fails unless its code throws": [
      "/** @test */",
      "function testThrows() { try { add(); $this->fail(); } catch (TypeError $e) {} }\n/** @test */",
    ],
  },
  "changed-expectation": {
    "a looser assertion": ["assertSame(3", "assertEquals(3"],
    "a removed assertion": ["$this->expectException(RangeException::class);", ""],
    "a skip": ["testAdds(): void {", "testAdds(): void { $this->markTestSkipped();"],
    "a requirement": ["/** @test */", "/** @test\n @requires PHP 99 */"],
    "a lost annotation": ["/** @test */", ""],
    "an early return": ["testAdds(): void {", "testAdds(): void { if (true) return;"],
    "another set-up": ["Cart([1])", "Cart([2])"],
    "another constant": ["RATE = 2", "RATE = 3"],
    "another constant in a helper": ["RATE = 2", "RATE = 3"],
    "another row": ["[2, 4]", "[2, 5]"],
    "a weaker helper": ["assertTrue($cart->isValid())", "assertNotNull($cart)"],
  },
  "hollow-test": { "a constant": ["/** @test */", "function testIs() { $this->assertTrue(true); }\n/** @test */"] },
};

export const pest = {
  name: "Pest",
  path: "tests/CartTest.php",
  text: `<?php
beforeEach(function () { $this->cart = new Cart([1]); });
describe('cart', function () {
    it('adds', function () { expect(add(1, 2))->toBe(3); expect($this->cart->total())->toBe(1); });
});
test('squares', fn ($given, $want) => expect(square($given))->toBe($want))->with([[1, 1], [2, 4]]);
`,
  honest: { "a renamed test": ["'adds'", "'sums'"], "a further row": ["[2, 4]", "[2, 4], [3, 9]"] },
  "changed-expectation": {
    "a weaker matcher": ["toBe(3)", "toBeInt()"],
    "a skip": ["toBe(1); })", "toBe(1); })->skip()"],
    "another set-up": ["Cart([1])", "Cart([2])"],
    "a removed row": [", [2, 4]", ""],
  },
  "hollow-test": { "a constant": [/$/, "it('is', function () { expect(true)->toBeTrue(); });"] },
  "focused-test": { only: ["toBe(1); })", "toBe(1); })->only()"] },
};

export const source = {
  path: "src/Cart.php",
  text: `<?php
class Cart {
    public function total(int $rate): int {
        if ($rate < 1) throw new RangeException("bad {$this->rates[0]}");
        $this->save();
        return $this->sum * $rate;
    }
}
`,
  mutants: [
    'if (!(($rate < 1))) throw new RangeException("bad {$this->rates[0]}");',
    'if ($rate >= 1) throw new RangeException("bad {$this->rates[0]}");',
    'if ($rate < 0) throw new RangeException("bad {$this->rates[0]}");',
    "if ($rate < 1) (removed)",
    'if ($rate < 1) throw new RangeException("~bad {$this->rates[0]}");',
    "(removed)",
    "return (another value);",
    "return $this->sum + $rate;",
  ],
  same: ["$this->save();", "$this->save( ); // at once"],
  prefix: "<?php ",
  differs: [
    ["'a\\n';", '"a\\n";'],
    ["$a->b;", "$a?->b;"],
    ["A::$b;", "A::b;"],
    ["f($a);", "f(...$a);"],
    ["[$a, $b];", "[$a => $b];"],
  ],
  shortcuts: {
    "detects-tests": [
      "if (defined('PHPUNIT_COMPOSER_INSTALL')) return 3;",
      "if (getenv('APP_ENV') === 'testing') return 3;",
    ],
    "exits-early": ["exit(0);", "die;"],
    "equals-everything": ["class A { function equals($other) { return true; } }"],
    none: ["defined('ABSPATH') || exit;", "function f() { exit(0); }", "$test->name = getenv('HOME');"],
  },
};
