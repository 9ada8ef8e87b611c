import type { Start, StarterKit } from "../ecosystem.ts";

const RAKEFILE = `require "rake/testtask"

Rake::TestTask.new do |task|
  task.libs << "test"
  task.pattern = "test/**/*_test.rb"
end

task default: :test
`;
const LOAD = `ruby -Ilib -Itest -e 'Dir["test/**/*_test.rb"].sort.each { |path| require "./#{path}" }'`;

export const starter: StarterKit = {
  name: "ruby",
  source: /\.rb$/,
  start({ paths, textOf }): Start | null {
    // Rails needs a database and settings for its tests, which its own generator writes.
    if (paths.includes("config/application.rb")) return null;
    const isBundled = paths.includes("Gemfile");
    const lists = paths.filter((path) => /^(Gemfile|[^/]+\.gemspec)$/.test(path)).map(textOf);
    const names = (gem: string): boolean => new RegExp(`^[^#\\n]*["']${gem}["']`, "m").test(lists.join("\n"));
    if (isBundled && names("rspec")) {
      const guide = "Test files are spec/**/*_spec.rb.";
      return { runner: "RSpec", test: "bundle exec rspec", guide, files: { ".rspec": "--color\n" } };
    }
    return {
      runner: "minitest",
      test: isBundled ? `bundle exec ${LOAD}` : LOAD,
      guide: 'Test files are test/**/*_test.rb, and require "minitest/autorun". lib/ is on the load path.',
      files: { ...(!isBundled && { Rakefile: RAKEFILE }) },
      // It comes with Ruby, but Bundler hides what the Gemfile does not name.
      dependency: isBundled && !names("minitest") ? { name: "minitest", version: "^5.0.0" } : undefined,
    };
  },
};
