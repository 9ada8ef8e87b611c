import type { StarterKit } from "../ecosystem.ts";

const LISTS = /^(pyproject\.toml|setup\.cfg|[\w.-]*requirements[\w.-]*\.txt)$/;

export const starter: StarterKit = {
  name: "python",
  source: /\.py$/,
  signs: ["setup.py", "requirements.txt"],
  start({ paths, textOf }) {
    const files = { ".gitignore": "__pycache__/\n", "tests/__init__.py": "" };
    const usual = { files, guide: "Test files are tests/test_*.py." };
    if (paths.includes("manage.py")) return { ...usual, runner: "Django", test: "python3 manage.py test" };
    return paths.some((path) => LISTS.test(path) && /(^|["'\s])pytest(?![\w-])/m.test(textOf(path) ?? ""))
      ? { ...usual, runner: "pytest", test: "python3 -m pytest" }
      : { ...usual, runner: "unittest", test: "python3 -m unittest" };
  },
};
