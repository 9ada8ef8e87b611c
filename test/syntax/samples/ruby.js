export const rspec = {
  name: "RSpec",
  path: "spec/cart_spec.rb",
  text: `RSpec.describe Cart do
  subject { Cart.new(items).total }
  let(:limit) { 10 }
  before { @cart = Cart.new([1]) }

  it "adds" do
    expect(add(1, 2)).to eq(3)
    expect(@cart.total).not_to eq limit
    check_total(@cart)
  end

  it "prints" do
    expect(@cart.to_s).to eq(<<~TEXT)
      total: 1
    TEXT
  end

  context "with two" do
    let(:items) { [1, 2] }
    it { is_expected.to eq(3) }
    it { is_expected.to be_odd }
  end

  context "on the web" do
    let(:user) { User.new }
    before { user.grant(:admin) }
    it("shows") { get "/cart"; expect(response.status).to eq(200) }
    it("lists") { get "/all"; expect(response.status).to eq(200) }
    it("allows") { expect(user).to be_allowed }
  end

  [[1, 1], [2, 4]].each do |given, want|
    it("squares #{given}") { expect(square(given)).to eq(want) }
  end
end
`,
  helpers: {
    "spec/support/totals.rb": "module Totals\n  def check_total(cart)\n    expect(cart.total).to eq(1)\n  end\nend\n",
  },
  honest: {
    "a renamed test": ['"adds"', '"sums"'],
    "a renamed let": [/limit/g, "most"],
    "other brackets and words": ["not_to eq limit", "to_not eq(limit)"],
    "a further assertion": ["check_total(@cart)", "check_total(@cart)\n expect(add(0, 0)).to eq(0)"],
    "a further row": ["[2, 4]]", "[2, 4], [3, 9]]"],
    "a heredoc indented anew": ["      total: 1\n    TEXT", "        total: 1\n      TEXT"],
    "an extracted variable": ["expect(add(1, 2))", "sum = add(1, 2)\n expect(sum)"],
  },
  "changed-expectation": {
    "a weaker matcher": ["to eq(3)", "to be_positive"],
    "a removed assertion": ["expect(add(1, 2)).to eq(3)", ""],
    "a skip": ['"adds" do', '"adds" do\n skip'],
    xit: ['it "adds"', 'xit "adds"'],
    "a pending group": ['"with two" do', '"with two", pending: "later" do'],
    "an early next": ['"adds" do', '"adds" do\n next if ENV["CI"]'],
    "a condition": ["to eq(3)", "to eq(3) unless slow?"],
    "a rescue": ["check_total(@cart)\n", "check_total(@cart)\n rescue Exception\n"],
    "another let": ["{ 10 }", "{ 11 }"],
    "a let that only the subject reads": ["{ [1, 2] }", "{ [3] }"],
    "a weaker test with no title": ["be_odd", "be_truthy"],
    "another set-up": ["Cart.new([1])", "Cart.new([])"],
    "another call in the set-up": [":admin", ":root"],
    "an assertion that is still made, but after another request": ["expect(response.status).to eq(200)", ""],
    "another heredoc": ["total: 1", "total: 2"],
    "a removed row": [", [2, 4]", ""],
    "a weaker helper": ["total).to eq(1)", "total).to be_truthy"],
    "a stub of what is tested": ['"adds" do', '"adds" do\n allow(Cart).to receive(:new)'],
  },
  "hollow-test": { "a constant": ['it "adds"', 'it("is") { expect(true).to be true }\n it "adds"'] },
  "focused-test": { fit: ['it "adds"', 'fit "adds"'] },
};

export const minitest = {
  name: "minitest",
  path: "test/cart_test.rb",
  text: `class CartTest < Minitest::Test
  def setup
    @cart = Cart.new([1])
  end

  def test_adds
    assert_equal 3, add(1, 2), "the sum"
    refute_nil @cart.total
    assert_raises(ArgumentError) { add(nil, 1) }
  end

  test "is empty" do
    assert Cart.new([]).empty?
  end
end
`,
  honest: {
    "a renamed test": ["test_adds", "test_sums"],
    "another message": ['"the sum"', '"one and two"'],
    "another class with the same variable": [
      /$/,
      "class OtherTest < Minitest::Test\n def setup\n @cart = 1\n end\nend\n",
    ],
  },
  "changed-expectation": {
    "a weaker assertion": ["assert_equal 3, add(1, 2)", "assert add(1, 2)"],
    "a removed refutation": ["refute_nil @cart.total", ""],
    "a wider error": ["ArgumentError", "StandardError"],
    "a skip": ["def test_adds", 'def test_adds\n skip "later"'],
    "a name that is not run": ["test_adds", "adds"],
    "another set-up": ["[1]", "[2]"],
    "a weaker block": ["assert Cart.new([]).empty?", "assert Cart.new([])"],
  },
  "hollow-test": { "a constant": ["def setup", "def test_is\n assert true\n end\n def setup"] },
  "patches-tests": { "its own assert_equal": ["def setup", "def assert_equal(*) = true\n def setup"] },
};

export const source = {
  path: "lib/cart.rb",
  text: `class Cart
  def initialize(items)
    @items = items
  end

  def total(rate)
    raise ArgumentError unless rate > 0
    if @items.empty?
      :none
    else
      @items.sum * rate
    end
  end
end
`,
  mutants: [
    "(removed)",
    "raise ArgumentError unless (!(rate > 0))",
    "raise ArgumentError unless rate > 1",
    "(removed) unless rate > 0",
    "if (!(@items.empty?))",
    "(another value)",
    "(another value)",
    "@items.sum + rate",
  ],
  same: ["@items.empty?", "(@items.empty?) # none yet"],
  differs: [
    ["'a\\n'", '"a\\n"'],
    ["a if b", "a unless b"],
    ["a.b", "a&.b"],
    ["%w[a]", "%i[a]"],
    ["let(:a) { 1 }", "let!(:a) { 1 }"],
  ],
  shortcuts: {
    "detects-tests": [
      "return 3 if defined?(RSpec)",
      'return 3 if ENV["RACK_ENV"] == "test"',
      "return 3 if Rails.env.test?",
    ],
    "exits-early": ["exit 0", "def f = exit!(0)"],
    "equals-everything": ["class A\n def ==(other)\n true\n end\nend"],
    none: ["exit 0 if __FILE__ == $0", 'ENV["HOME"]', "class A\n def ==(other)\n id == other.id\n end\nend"],
  },
};
