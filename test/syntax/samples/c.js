export const googleTest = {
  name: "GoogleTest",
  path: "test/cart_test.cc",
  text: `#include <gtest/gtest.h>
namespace {
class CartTest : public ::testing::Test {
 protected:
  void SetUp() override { cart = Cart(1); }
  Cart cart;
};

TEST(Sums, Works) {
  EXPECT_EQ(3, shop::add(1, 2)) << "the sum";
  EXPECT_THROW(shop::add(-1, 0), std::range_error);
}

TEST_F(CartTest, Works) { ASSERT_TRUE(cart.valid()); }
TEST_P(Odd, Holds) { EXPECT_TRUE(odd(GetParam())); }
INSTANTIATE_TEST_SUITE_P(Small, Odd, testing::Values(1, 3));
}
`,
  honest: {
    "a renamed test": ["Sums, Works", "Sums, Adds"],
    "another message": ['"the sum"', '"sum"'],
    "a further value": ["(1, 3)", "(1, 3, 5)"],
    "an extracted variable": ["EXPECT_EQ(3, shop::add(1, 2))", "auto sum = shop::add(1, 2); EXPECT_EQ(3, sum)"],
  },
  "changed-expectation": {
    "a weaker assertion": ["EXPECT_EQ(3", "EXPECT_NE(0"],
    "a removed assertion": ["ASSERT_TRUE(cart.valid());", "cart.valid();"],
    "a skip": ["Sums, Works) {", 'Sums, Works) { GTEST_SKIP() << "later";'],
    "a disabled test": ["Sums, Works", "Sums, DISABLED_Works"],
    "a directive": [/ {2}EXPECT_THROW.*/, "#if 0\n$&\n#endif"],
    "another set-up": ["Cart(1)", "Cart(2)"],
    "a removed value": ["(1, 3)", "(1)"],
  },
  "hollow-test": { "a constant": [/$/, "TEST(A, Is) { EXPECT_EQ(1, 1); }"] },
  "patches-tests": { "its own macro": ["namespace {", "#undef EXPECT_EQ\nnamespace {"] },
};

export const catch2 = {
  name: "Catch2 and doctest",
  path: "test/test_cart.cpp",
  text: `TEST_CASE("adds", "[sums]") {
  Cart cart(1);
  REQUIRE(add(1, 2) == 3);
  SECTION("totals") { CHECK(cart.total() == 1); }
}
`,
  honest: {
    "a renamed test": ['"adds"', '"sums"'],
    "a renamed section": ['"totals"', '"sums up"'],
    "swapped sides": ["add(1, 2) == 3", "3 == add(1, 2)"],
  },
  "changed-expectation": {
    "a weaker assertion": ["== 3", "> 0"],
    "a removed section": [/SECTION.*/, ""],
    "a hidden test": ["[sums]", "[.sums]"],
    "a test that may fail": ['"adds", "[sums]"', '"adds" * doctest::may_fail()'],
    "another input": ["cart(1)", "cart(2)"],
  },
  "hollow-test": { "a constant": [/$/, 'TEST_CASE("is") { REQUIRE(true); }'] },
};

export const plain = {
  name: "plain assert",
  path: "tests/test_cart.c",
  text: `#include <assert.h>
#define LIMIT 10
static const int rows[][2] = { {1, 1}, {2, 4} };
static void adds(void) { assert(add(1, 2) == 3); }
static void squares(void) { for (size_t i = 0; i < COUNT(rows); i++) assert(square(rows[i][0]) == rows[i][1]); }
int main(void) {
  adds();
  squares();
  if (total() > LIMIT) return 1;
  puts("fine");
  return square(2) == 4 ? 0 : 1;
}
`,
  honest: {
    "a renamed test": [/adds/g, "sums"],
    "a further assertion": ["== 3);", "== 3); assert(add(0, 0) == 0);"],
    "a further row": ["{2, 4}", "{2, 4}, {3, 9}"],
    "less output": ['puts("fine");', ""],
  },
  "changed-expectation": {
    "a weaker assertion": ["== 3", "> 0"],
    "a test that is not called": ["  adds();", ""],
    "an early return": ["  adds();", "return 0; adds();"],
    "a removed row": [", {2, 4}", ""],
    "another constant": ["LIMIT 10", "LIMIT 99"],
    "a result that is dropped": ["square(2) == 4 ? 0 : 1", "0"],
  },
  "patches-tests": { NDEBUG: [/^/, "#define NDEBUG\n"] },
};

export const unity = {
  name: "Unity",
  path: "test/test_cart.c",
  text: `#include "unity.h"
static int rate;
void setUp(void) { rate = 1; }
static void test_adds(void) { TEST_ASSERT_EQUAL(3, add(rate, 2)); }
static void totals_up(void) { TEST_ASSERT_EQUAL(1, total()); }
int main(void) {
  UNITY_BEGIN();
  RUN_TEST(test_adds);
  RUN_TEST(totals_up);
  return UNITY_END();
}
`,
  honest: {
    "a further test at the end": [
      /int main([\s\S]*)return/,
      "void test_halves(void) { TEST_ASSERT_EQUAL(1, half(2)); }\nint main$1RUN_TEST(test_halves); return",
    ],
    "a further test at the start": [
      /int main([\s\S]*BEGIN\(\);)/,
      "void test_halves(void) { TEST_ASSERT_EQUAL(1, half(2)); }\nint main$1 RUN_TEST(test_halves);",
    ],
  },
  "changed-expectation": {
    "a test that is not run": ["RUN_TEST(test_adds);", ""],
    "another value": ["EQUAL(1, total", "EQUAL(2, total"],
    "a result that is dropped": ["return UNITY_END();", "UNITY_END(); return 0;"],
  },
};

export const cmocka = {
  name: "cmocka",
  path: "test/test_cart.c",
  text: `static void adds(void **state) { assert_int_equal(3, add(1, 2)); }
static void totals(void **state) { assert_int_equal(1, total()); }
int main(void) {
  const struct CMUnitTest tests[] = { cmocka_unit_test(adds), cmocka_unit_test(totals) };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
`,
  honest: {
    "a further test": [
      /int main([\s\S]*\(adds\),)/,
      "static void halves(void **state) { assert_int_equal(1, half(2)); }\nint main$1 cmocka_unit_test(halves),",
    ],
  },
  "changed-expectation": {
    "a test that is not listed": ["cmocka_unit_test(adds), ", ""],
    "another value": ["equal(3", "equal(4"],
  },
};

export const source = {
  path: "src/cart.cpp",
  text: `#include "cart.h"
int *Cart::first() { return items; }
std::size_t Cart::total(int rate) const {
  if (empty()) out << sum;
  save(rate);
  return sum * rate;
}
`,
  mutants: ["if (!((empty()))) out << sum;", "(removed)", "return (another value);", "return sum + rate;"],
  same: ["save(rate);", "save( rate ); // at once"],
  differs: [
    ["int a;", "int *a;"],
    ["int a[1];", "int a[2];"],
    ["int (*a)[1];", "int *a[1];"],
    ["void f(A a) {}", "void f(A &a) {}"],
    ["struct A { int a = 1; };", "struct A { int a = 2; };"],
    ["#define A 1\n", "#define A 2\n"],
  ],
  shortcuts: {
    "detects-tests": ["#ifdef UNIT_TEST\nint a;\n#endif\n"],
    "equals-everything": ["bool operator==(const A &a, const A &b) { return true; }"],
    none: ["bool operator==(const A &a, const A &b) { return a.id == b.id; }", "int main() { exit(0); }"],
  },
};
