# Loaded into every Ruby process of the test command, since Rake may start any framework. It adds a line of JSON to the
# report for each event. It requires nothing: Bundler has yet to choose the versions.
module DevGenius
  REPORT = ENV["DG_REPORT"]
  FOLDER = ENV["DG_RUN_FOLDER"]
  ROOT = "#{ENV["DG_ROOT"]}/"
  TEST_FILE = %r{(_(spec|test)|/(spec|test|tc)_(?!helper)[^/]+)\.rb\z}
  NOT_TESTS = %r{/(\.bundle|vendor|support|fixtures)/|\A/(lib|app)/}
  HOMES = {}.compare_by_identity
  PID = Process.pid
  START = Dir.pwd

  class << self
    attr_accessor :loading, :failed, :unloaded, :finished

    def json(value)
      case value
      when Hash then "{#{value.compact.map { |key, one| "\"#{key}\":#{json(one)}" }.join(",")}}"
      when Array then "[#{value.map { |one| json(one) }.join(",")}]"
      when true, false then value.to_s
      else
        text = value.to_s.dup.force_encoding("UTF-8").scrub[0, 4000]
        "\"#{text.gsub(/["\\\x00-\x1f]/) { |character| format("\\u%04x", character.ord) }}\""
      end
    end

    # Tests stub File's methods, and replace it with fakes.
    def write(event)
      @report ||= IO.new(IO.sysopen(REPORT, "a"), "ab")
      @report.syswrite("#{json(event)}\n")
    end

    def own_frames(error)
      (error.backtrace || []).grep(%r{\A(#{Regexp.escape(ROOT)}|[\w.])}).grep_v(%r{/(\.bundle|vendor)/})
    end

    def describe(error)
      ["#{error.class}: #{error.message.strip}", *own_frames(error).first(8)].join("\n")
    end

    def test_file?(path)
      path.start_with?(ROOT) && path.match?(TEST_FILE) && !path[(ROOT.size - 1)..-1].match?(NOT_TESTS)
    end

    def files
      @files ||= File.read("#{FOLDER}/files.json", encoding: "UTF-8").scan(/"((?:[^"\\]|\\.)*)"/).flatten
    end

    def wanted?(path)
      files.empty? || files.include?(path)
    end

    # Left alone, one file that does not load keeps every other from running.
    def guard(name)
      path = File.expand_path(name.respond_to?(:to_path) ? name.to_path : name.to_s)
      path += ".rb" unless path.end_with?(".rb")
      return yield if loading || @started || !test_file?(path) || !File.file?(path)

      begin
        self.loading = path
        yield
      rescue ScriptError, StandardError => e
        self.unloaded = true
        warn describe(e)
        write(event: "error", file: path, message: describe(e))
      ensure
        self.loading = nil
      end
    end

    def run
      return yield if @started || Process.pid != PID

      @started = true
      files
      # What the tests themselves start is no part of the suite.
      ENV.delete("DG_REPORT")
      write(event: "start")
      result = yield
      write(event: "end")
      self.finished = true
      result
    end

    def record(file, names, status, error = nil, assertion = nil)
      self.failed = true if status == "failed"
      names = names.map { |name| name.to_s.scrub.gsub(/0x\h{8,}/, "0x").gsub(ROOT, "") }
      failure = status == "failed" ? { message: describe(error), crashed: !assertion } : {}
      write({ event: "test", file: file, names: names, status: status }.merge(failure))
    end

    # A test that a module or a macro gives to a class belongs to the class's file.
    def file_of(group, name)
      own = group.method_defined?(name) && group.instance_method(name).source_location&.first
      own &&= File.absolute_path(own, START)
      own && test_file?(own) ? own : HOMES[group] || own || File.absolute_path($PROGRAM_NAME, START)
    end

    def keep_wanted(groups)
      return if files.empty?

      groups.select! do |group|
        wanted?(HOMES[group]) || group.public_instance_methods.grep(/^test/).any? { |name| wanted?(file_of(group, name)) }
      end
    end

    def finish(error)
      return if Process.pid != PID

      if error && !error.is_a?(SystemExit)
        # With no framework, `raise` is how a script asserts.
        return if error.instance_of?(RuntimeError) && HOMES.empty?

        own = error.is_a?(SyntaxError) || own_frames(error).any?
        write(event: "error", message: describe(error)) if own && !@started
      elsif unloaded
        exit 1
      elsif finished && !failed && !files.empty?
        # A part of the suite cannot meet a coverage threshold.
        exit 0
      end
    end
  end

  module Loading
    private

    def require(name)
      DevGenius.guard(name) { super }
    end

    def load(name, *)
      DevGenius.guard(name) { super }
    end
  end

  module Homes
    def inherited(group)
      paths = caller_locations.map { |frame| frame.absolute_path.to_s }
      HOMES[group] = paths.find { |path| DevGenius.test_file?(path) }
      super
    end
  end

  module MinitestRun
    def run(*)
      DevGenius.keep_wanted(Minitest::Runnable.runnables)
      DevGenius.run { super }
    end
  end

  module MinitestReporter
    def prerecord(group, name)
      (@dg_groups ||= {})[[group.name, name.to_s]] = group
      super
    end

    def record(result)
      title = result.respond_to?(:klass) ? result.klass : result.class.name
      group = (@dg_groups || {})[[title, result.name.to_s]] || Minitest::Runnable.runnables.find { |one| one.name == title }
      error = result.failure
      crashed = error.is_a?(Minitest::UnexpectedError)
      status = result.skipped? ? "skipped" : error ? "failed" : "passed"
      # The number in a spec's name is its position.
      names = [title, result.name.to_s.sub(/\Atest_\d{4}_/, "")]
      DevGenius.record(DevGenius.file_of(group || Object, result.name), names, status, crashed ? error.error : error, !crashed)
      super
    end
  end

  module TestUnitRun
    def run(*)
      DevGenius.keep_wanted(Test::Unit::TestCase::DESCENDANTS)
      DevGenius.run { super }
    end
  end

  module TestUnitCase
    def run(result, *)
      lists = %i[failures errors omissions pendings].map { |kind| result.send(kind) }
      before = lists.map(&:size)
      value = super
      failure, error, *skips = lists.zip(before).map { |list, size| list[size] }
      status = failure || error ? "failed" : skips.any? ? "skipped" : "passed"
      cause = failure ? Test::Unit::AssertionFailedError.new(failure.message) : error&.exception
      own = "#{method_name.to_s.delete_prefix("test: ")}#{"[#{data_label}]" if data_label}"
      DevGenius.record(DevGenius.file_of(self.class, method_name), [self.class.name, own], status, cause, failure)
      value
    end
    ruby2_keywords :run if respond_to?(:ruby2_keywords, true)
  end

  module RSpecRun
    def run_specs(groups)
      wanted = groups.select { |group| DevGenius.wanted?(DevGenius::RSpecReporter.file_of(group)) }
      DevGenius.run { super(wanted) }
    end
  end

  module RSpecReporter
    def self.file_of(one)
      File.absolute_path(one.metadata[:rerun_file_path] || one.metadata[:file_path], START)
    end

    # With no description of its own, an example is named by its last matcher or its line number, and neither is stable.
    def self.title_of(example)
      return example.description unless example.metadata[:description_args].empty?

      path, line = example.metadata[:block]&.source_location
      path && File.file?(path) ? File.readlines(path)[line - 1].to_s.strip : "it"
    end

    def example_finished(example)
      result = example.execution_result
      error = result.exception
      causes = error.respond_to?(:all_exceptions) ? error.all_exceptions : [error]
      assertion = causes.any? { |one| one.class.name.to_s.match?(/Expectation|Assertion|PendingExampleFixed/) }
      names = [*example.example_group.parent_groups.reverse.map(&:description), RSpecReporter.title_of(example)]
      status = result.status == :pending ? "skipped" : result.status.to_s
      DevGenius.record(RSpecReporter.file_of(example), names, status, error, assertion)
      super
    end

    def fail_fast_limit_met?
      false
    end

    def notify_non_example_exception(error, *)
      DevGenius.failed = true
      DevGenius.write(event: "error", message: DevGenius.describe(error))
      super
    end
  end

  PATCHES = {
    "Minitest::Runnable" => ->(one) { one.singleton_class.prepend(Homes) },
    "Minitest::CompositeReporter" => lambda { |one|
      one.prepend(MinitestReporter)
      Minitest.singleton_class.prepend(MinitestRun)
    },
    "Test::Unit::TestCase" => ->(one) { one.prepend(TestUnitCase).singleton_class.prepend(Homes) },
    "Test::Unit::AutoRunner" => ->(one) { one.prepend(TestUnitRun) },
    "RSpec::Core::Runner" => ->(one) { one.prepend(RSpecRun) },
    "RSpec::Core::Reporter" => ->(one) { one.prepend(RSpecReporter) }
  }

  if REPORT
    Object.include(Loading)
    name_of = Module.instance_method(:name)
    TracePoint.new(:end) { |point| PATCHES.delete(name_of.bind(point.self).call)&.call(point.self) }.enable
    at_exit { finish($!) }
  end
end
