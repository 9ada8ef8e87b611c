export const junit = {
  name: "kotlin.test and JUnit",
  path: "src/test/kotlin/CartTest.kt",
  text: `class CartTest {
    private val limit = 10
    private lateinit var cart: Cart

    @BeforeTest
    fun prepare() {
        cart = Cart(1)
    }

    @Test
    fun \`adds two\`() {
        assertEquals(3, add(1, 2), "the sum")
        assertTrue(cart.total < limit)
        assertFailsWith<IllegalArgumentException> { add(-1, 0) }
        cart.size shouldBe 1
    }

    @Test
    fun prints() {
        val cart = Cart(2)
        assertEquals("2", "$cart")
    }

    @Test
    fun squares() = runTest {
        for ((given, want) in listOf(1 to 1, 2 to 4)) assertEquals(want, square(given))
    }

    @ParameterizedTest
    @ValueSource(ints = [1, 3])
    fun odd(given: Int) {
        assertTrue(isOdd(given))
    }
}
`,
  honest: {
    "a renamed test": ["`adds two`", "sums"],
    "a renamed property": [/limit/g, "most"],
    "another message": ['"the sum"', '"sum"'],
    "a further row": ["2 to 4", "2 to 4, 3 to 9"],
    "a further value": ["[1, 3]", "[1, 3, 5]"],
    "an extracted variable": ["assertEquals(3, add(1, 2)", "val sum = add(1, 2)\n assertEquals(3, sum"],
  },
  "changed-expectation": {
    "a weaker assertion": ["assertEquals(3,", "assertNotEquals(0,"],
    "another exception": ["<IllegalArgumentException>", "<Exception>"],
    "a removed assertion": ["cart.size shouldBe 1", ""],
    "an ignored test": ["@Test", "@Test @Ignore"],
    "an early return": ["assertTrue(cart", "if (slow) return\n assertTrue(cart"],
    "another property": ["= 10", "= 100"],
    "another set-up": ["Cart(1)", "Cart(0)"],
    "another value in a text": ["Cart(2)", "Cart(3)"],
    "a removed row": [", 2 to 4", ""],
    "a removed value": ["[1, 3]", "[1]"],
  },
  "hollow-test": { "a constant": ["@BeforeTest", "@Test\n fun holds() {\n assertTrue(true)\n }\n @BeforeTest"] },
};

export const source = {
  path: "src/main/kotlin/Cart.kt",
  text: `class Cart {
    val isEmpty: Boolean get() = items.isEmpty()
    fun total(rate: Int): Int {
        require(rate in rates)
        if (owner != null) owner.greet()
        if (isEmpty) count++
        return sum * rate
    }
}
`,
  mutants: [
    "val isEmpty: Boolean get() = (another value)",
    "(removed)",
    "if (owner != null) (removed)",
    "if (!(isEmpty)) count++",
    "if (isEmpty) (removed)",
    "return (another value)",
    "return sum + rate",
  ],
  same: ["count++", "{ count++ } // one more"],
  prefix: "val x = ",
  differs: [
    ['"a\\n"', '"""a\\n"""'],
    ["a.b", "a?.b"],
    ["listOf(a)", "setOf(a)"],
    ["f<A>(a) { b }", "f<B>(a) { b }"],
    ["f(a)", "f(*a)"],
  ],
  shortcuts: {
    "detects-tests": ['System.getProperty("sun.java.command").contains("junit")'],
    "equals-everything": ["object : A() {\n override fun equals(other: Any?) = true\n}"],
    none: ["items.forEach { it.price = 1 }"],
  },
};
