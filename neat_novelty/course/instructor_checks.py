"""The instructor's own tests, run on a student's modules inside the examining process."""

import ast
import sys
import traceback
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType

from neat_novelty.base.files import read_text
from neat_novelty.course.parts import PARTS, Wrong
from neat_novelty.course.student_code import OWN_NAMES, run_into, start_afresh, trying


class _StudentsModules(MetaPathFinder, Loader):
    """Imports each of the handout's names from the student's answer, and never from ours."""

    def __init__(self, remarks: dict[str, str]) -> None:
        self.remarks = remarks

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if f"{name}.py" in PARTS else None

    def get_code(self, name: str) -> CodeType:
        """Return the file's code, for `runpy.run_module`."""
        return compile(read_text(f"{name}.py"), f"{name}.py", "exec")

    def exec_module(self, module: ModuleType) -> None:
        file = f"{module.__name__}.py"
        if file not in OWN_NAMES:
            raise Wrong(self.remarks[file], "")
        wrong = run_into(module, file)

        def missing(name: str) -> None:
            # As in our parts, an error in the file costs only what it left undefined.
            if wrong and not name.startswith("__"):
                raise wrong
            raise AttributeError(f"{file} has no {name}", name=name, obj=module)

        vars(module).setdefault("__getattr__", missing)


class InstructorChecks:
    """Each test gets its file and the student's modules afresh."""

    def __init__(self, path: Path, remarks: dict[str, str]) -> None:
        self.path = path
        self.text = read_text(path)
        for file, own_name in OWN_NAMES.items():  # a test may open or run it by the handout's name
            Path(file).write_bytes(Path(own_name).read_bytes())
        sys.meta_path.insert(0, _StudentsModules(remarks))

    def check(self, test: str) -> None:
        start_afresh()
        module = sys.modules["instructor_tests"] = ModuleType("instructor_tests")
        module.__file__ = str(self.path)
        code = compile(self.text, self.path.name, "exec", optimize=0)  # which keeps the asserts
        try:
            with trying(test):
                self._run(code, module, test)
        except Wrong as wrong:
            # The student's page need not say where the instructor keeps the tests.
            wrong.example = wrong.example.replace(str(self.path), self.path.name)
            raise

    def _run(self, code: CodeType, module: ModuleType, test: str) -> None:
        try:
            exec(code, vars(module))
            getattr(module, test)()
        except (AssertionError, NameError) as error:
            frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
            if frame.f_globals is not vars(module):
                raise
            if isinstance(error, NameError):
                note = f"{self.path.name}, line {line}: {error}."
                raise Wrong(note, "The test itself may be at fault.", note, held=True) from None
            raise Wrong(f"This is not so: {self._claim_at(line)}. {error}".strip(), "") from None

    def _claim_at(self, line: int) -> str:
        """Return what the assert on this line claims."""
        for node in ast.walk(ast.parse(self.text)):
            if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or 0):
                return ast.unparse(node.test)
        return f"line {line} of {self.path.name}"
