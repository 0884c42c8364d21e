import type { Ecosystem } from "../project";

export const ruby: Ecosystem = {
  sources: /\.rb$/,
  async suggest(project) {
    const from = project.find("Gemfile") ?? project.match(/^([^/]*\.gemspec|Rakefile)$/);
    if (!from) return undefined;
    const isBundled = from === "Gemfile";
    const rakefile = await project.read("Rakefile");
    let runner: string | null = null;
    if (project.find("bin/rails") && project.match(/^test\/.*_test\.rb$/)) runner = "rails test";
    else if (/TestTask|\btask\W+test\b/.test(rakefile)) runner = "rake test";
    else if (project.match(/^spec\/.*_spec\.rb$/)) runner = "rspec";
    else if (project.match(/^test\/(.*_test|(.*\/)?test_.*)\.rb$/)) {
      runner = `ruby -Ilib -Itest -e 'Dir["./test/**/{*_test,test_*}.rb"].each { require _1 }'`;
    }
    return {
      from,
      test: runner && isBundled ? `bundle exec ${runner}` : runner,
      setup: isBundled ? "bundle check || bundle install" : null,
    };
  },
};

/** It says nothing of the language, so it is chosen only where nothing else fits. */
export const make: Ecosystem = {
  sources: /^$/,
  async suggest(project) {
    const from = project.find("GNUmakefile", "makefile", "Makefile");
    const rules = from ? await project.read(from) : "";
    const target = ["test", "check", "tests"].find((name) =>
      new RegExp(`^([\\w.-]+ +)*${name}( +[\\w.-]+)*\\s*::?(?!=)`, "m").test(rules),
    );
    return from && target ? { from, test: `make ${target}` } : undefined;
  },
};
