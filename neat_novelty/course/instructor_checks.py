"""The instructor's own tests, run on a student's modules inside the examiner's process."""

import ast
import sys
import traceback
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType

from neat_novelty.base.files import read_text
from neat_novelty.course.rubric import RUBRIC, PartFailed
from neat_novelty.course.student_code import (
    STUDENT_FILENAMES,
    catch_student_errors,
    reset_interpreter,
    run_as_module,
)


class _StudentImporter(MetaPathFinder, Loader):
    """This import hook loads each of the handout's modules from the student's file, never ours."""

    def __init__(self, remarks: dict[str, str]) -> None:
        self.remarks = remarks  # by the handout's name for a file, the message if it is missing

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        """Offer to load the handout's modules. None leaves any other module to Python."""
        return ModuleSpec(name, self) if f"{name}.py" in RUBRIC else None

    def get_code(self, name: str) -> CodeType:
        """Return the file's code, for `runpy.run_module`."""
        return compile(read_text(f"{name}.py"), f"{name}.py", "exec")

    def exec_module(self, module: ModuleType) -> None:
        """Fill the module by running the student's file, as far as it goes."""
        file = f"{module.__name__}.py"
        if file not in STUDENT_FILENAMES:
            raise PartFailed(self.remarks[file], hint="")
        failure = run_as_module(file, module)

        def report_missing(name: str) -> None:
            """Handle a name that the module lacks. If the file failed to run, raise its failure."""
            if failure and not name.startswith("__"):
                raise failure
            raise AttributeError(f"{file} has no {name}", name=name, obj=module)

        # Python calls a module's __getattr__ for any name that the module lacks.
        vars(module).setdefault("__getattr__", report_missing)


class InstructorChecks:
    """InstructorChecks runs each test with its file and the student's modules loaded afresh."""

    def __init__(self, path: Path, remarks: dict[str, str]) -> None:
        self.path = path
        self.text = read_text(path)
        # A test may open or run a student's file by the handout's name for it.
        for file, student_file in STUDENT_FILENAMES.items():
            Path(file).write_bytes(Path(student_file).read_bytes())
        sys.meta_path.insert(0, _StudentImporter(remarks))

    def check(self, test: str) -> None:
        """Run the test function of this name, and raise PartFailed if it fails."""
        reset_interpreter()
        module = ModuleType("instructor_tests")
        sys.modules["instructor_tests"] = module
        module.__file__ = str(self.path)
        # optimize=0 keeps the assert statements, even if Python was told to optimize them away.
        code = compile(self.text, self.path.name, "exec", optimize=0)
        try:
            with catch_student_errors(test):
                self._run_test(code, module, test)
        except PartFailed as failure:
            # The student's page need not say where the instructor keeps the tests.
            failure.example = failure.example.replace(str(self.path), self.path.name)
            raise

    def _run_test(self, code: CodeType, module: ModuleType, test: str) -> None:
        """Run the file's code and then the test, and explain an error in the test's own lines."""
        try:
            exec(code, vars(module))
            getattr(module, test)()
        except (AssertionError, NameError) as error:
            frames = list(traceback.walk_tb(error.__traceback__))
            innermost_frame, line = frames[-1]
            if innermost_frame.f_globals is not vars(module):  # the student's code raised it
                raise
            if isinstance(error, NameError):
                note = f"{self.path.name}, line {line}: {error}."
                raise PartFailed(
                    note, "The test itself may be at fault.", note, held=True
                ) from None
            example = f"This is not so: {self._find_assertion(line)}. {error}"
            raise PartFailed(example.strip(), hint="") from None

    def _find_assertion(self, line: int) -> str:
        """Return the condition of the assert statement that covers this line."""
        for node in ast.walk(ast.parse(self.text)):
            if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or 0):
                return ast.unparse(node.test)
        return f"line {line} of {self.path.name}"
