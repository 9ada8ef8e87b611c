export const xunit = {
  name: "xUnit",
  path: "Shop.Tests/CartTests.cs",
  text: `namespace Shop;
public class CartTests {
    readonly Cart _cart;
    public CartTests() { _cart = new Cart(1, Log.For<CartTests>()) { Rate = 2 }; }

    [Fact]
    public async Task Adds() {
        Assert.Equal(3, Sums.Add(1, 2));
        Assert.True(await _cart.IsValid(), "valid");
        Assert.Throws<ArgumentException>(() => Sums.Add(-1, 0));
        _cart.Total.Should().Be(2);
    }

    [Theory]
    [InlineData(1, 1)]
    [InlineData(2, 4)]
    [MemberData(nameof(Squares))]
    public void Squared(int given, int want) => Assert.Equal(want, Sums.Square(given));
    public static TheoryData<int, int> Squares => new() { { 5, 25 }, { 6, 36 } };
}
`,
  honest: {
    "a renamed test": ["Adds", "AddsTwo"],
    "another message": ['"valid"', '"is valid"'],
    "a trait and a display name": ["[Fact]", '[Fact(DisplayName = "adds"), Trait("a", "b")]'],
    "a further case": ["[Theory]", "[Theory, InlineData(3, 9)]"],
    "a further row": ["{ 6, 36 }", "{ 6, 36 }, { 7, 49 }"],
    "an extracted variable": ["Assert.Equal(3, Sums.Add(1, 2))", "var sum = Sums.Add(1, 2); Assert.Equal(3, sum)"],
  },
  "changed-expectation": {
    "a weaker assertion": ["Assert.Equal(3,", "Assert.NotEqual(0,"],
    "another exception": ["<ArgumentException>", "<Exception>"],
    "a removed assertion": ["_cart.Total.Should().Be(2);", ""],
    "a skip": ["[Fact]", '[Fact(Skip = "later")]'],
    "a lost attribute": ["[Fact]", ""],
    "a directive": ["_cart.Total.Should().Be(2);", "\n#if NEVER\n_cart.Total.Should().Be(2);\n#endif"],
    "another set-up": ["Rate = 2", "Rate = 3"],
    "a removed case": ["[InlineData(2, 4)]", ""],
    "a removed row": [", { 6, 36 }", ""],
  },
  "hollow-test": { "a constant": ["[Theory]", "[Fact] public void Is() { Assert.True(true); }\n[Theory]"] },
};

export const nunit = {
  name: "NUnit and MSTest",
  path: "Shop.Tests/CartTests.cs",
  text: `public class CartTests {
    Cart cart;
    [SetUp] public void Prepare() { cart = new Cart(1); }
    [Test] public void Totals() { Assert.That(cart.Total, Is.EqualTo(1)); }
    [TestCase(1, 1)] [TestCase(2, 4)] public void Squares(int a, int b) { Assert.AreEqual(b, Sums.Square(a), "square"); }
    [TestMethod] public void Lists() { CollectionAssert.AreEqual(new[] { 1 }, cart.Items); }
}
`,
  honest: { "a renamed test": ["Totals", "Sums2"], "no message": [', "square"', ""] },
  "changed-expectation": {
    "a weaker constraint": ["Is.EqualTo(1)", "Is.Not.Null"],
    "an early pass": ["Totals() {", "Totals() { Assert.Pass();"],
    "an ignored test": ["[TestMethod]", "[TestMethod, Ignore]"],
    "another case": ["(2, 4)", "(2, 5)"],
    "another list": ["{ 1 }", "{ 2 }"],
    "another set-up": ["Cart(1)", "Cart(2)"],
  },
};

export const source = {
  path: "Shop/Cart.cs",
  text: `class Cart {
    public bool IsEmpty => items is null;
    public async Task<int> Total(int rate) {
        if (Owner is Person person) person.Greet();
        if (IsEmpty) count++;
        return await Sum() * rate;
    }
}
`,
  mutants: [
    "public bool IsEmpty => (another value);",
    "if (Owner is Person person) (removed)",
    "if (!(IsEmpty)) count++;",
    "if (IsEmpty) (removed)",
    "return (another value);",
    "return await Sum() + rate;",
  ],
  same: ["count++;", "{ count++; /* one more */ }"],
  differs: [
    ['F("a\\n");', 'F(@"a\\n");'],
    ["a.B();", "a?.B();"],
    ["F<A>();", "F<B>();"],
    ["F(a);", "F(ref a);"],
    ["F(new A { 1 });", "F(new B { 1 });"],
  ],
  shortcuts: {
    "detects-tests": ['if (AppDomain.CurrentDomain.FriendlyName.Contains("testhost")) return 3;'],
    "equals-everything": ["class A { public override bool Equals(object other) => true; }"],
    none: ["class A { public override bool Equals(object other) => other is A a && a.Id == Id; }", "test.Name = 1;"],
  },
};
