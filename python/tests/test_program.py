"""Signatures, messages and signals."""

import inspect
import json
import os
import signal
import subprocess
import sys

from support import PENGUINS, Case

import krr
from krr._program import in_python, program


class Interface(Case):
    def test_a_keyword_for_each_flag(self) -> None:
        for command in json.loads(subprocess.check_output([program(), "--help-json"])):
            function = getattr(krr, command["name"])
            self.assertNotRegex(function.__doc__, r"--[a-z]")
            for flag in [] if "commands" in command else command["flags"]:
                self.assertIn(flag["name"].replace("-", "_"), inspect.signature(function).parameters)

    def test_errors_name_keywords(self) -> None:
        with self.assertRaisesRegex(krr.Error, r'label=.*did you mean "species"'):
            krr.run(PENGUINS, label="specie")
        with self.assertRaisesRegex(krr.UsageError, r"^hidden_layers=[^-]*$"):
            krr.run(self.x, self.y, hidden_layers=3)
        with self.assertRaisesRegex(krr.Error, r"^data: .*krr\.eigen\(krr\.gram\(…\)\)"):
            krr.curve(krr.ingest(self.x, self.y))

    def test_wording(self) -> None:
        for text, want in {
            "try --subsample 1000, or --ridge best.": 'try subsample=1000, or ridge="best".',
            "give --missing drop or --no-header": 'give missing="drop" or header=False',
            "--exact draws nothing, so --rows and --test-rows do not": "exact=True draws nothing, so rows= and test_rows= do not",
            'there is no column "--label"; --positive 3,8': 'there is no column "--label"; positive=[3, 8]',
            'use "krr gram --kernel rbf | krr eigen"': 'use krr.eigen(krr.gram(…, kernel="rbf"))',
            "chose --kernel rbf --bandwidth 0.5x among 24": 'chose kernel="rbf", bandwidth="0.5x" among 24',
            "which krr cannot read": "which krr cannot read",
        }.items():
            self.assertEqual(in_python(text), want)

    def test_warnings_point_at_the_caller(self) -> None:
        with self.assertWarnsRegex(krr.KrrWarning, "name.*features=") as caught:
            krr.ingest(self.frame.assign(name=[f"row {i}" for i in range(80)]), target="price", quiet=True)
        self.assertEqual(caught.filename, __file__)

    def test_advice_names_no_temporary_file(self) -> None:
        with self.assertWarns(krr.KrrWarning) as caught:
            krr.run(self.x, self.y, test=self.x + 20)
        self.assertRegex("\n".join(str(warning.message) for warning in caught.warnings), r"^[^=]*krr\.select[^=]*$")

    def test_interrupt_stops_the_program(self) -> None:
        """The program waits on a named pipe. As in a notebook, only Python gets the signal."""
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        code = f"import krr; krr.run({str(pipe)!r}, label='a')"
        env = {**os.environ, "TMPDIR": str(self.folder)}
        python = subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, env=env)
        with pipe.open("wb", buffering=0) as writer:
            python.send_signal(signal.SIGINT)
            self.assertIn(b"KeyboardInterrupt", python.communicate()[1])
            with self.assertRaises(BrokenPipeError):
                writer.write(b"a\n")
        self.assertEqual(list(self.folder.iterdir()), [pipe])
