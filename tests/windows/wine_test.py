"""Uses the installed Windows build under Wine. tests/windows/run makes the folder that is its argument."""

import json
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
PREFIX = BUILD / "prefix"
USER = BUILD / "user"
PROGRAM = PREFIX / "bin/forcelink.exe"

DISTANCE = 1.7
PAIR = f'2\nLattice="9 0 0 0 9 0 0 0 9" Properties=species:S:1:pos:R:3\nA 1 1 1\nA {1 + DISTANCE} 1 1\n'
WELL_ENERGY = -0.3 * math.exp(-(((DISTANCE - 1.8) / 0.2) ** 2) / 2)
WELL_FORCE = WELL_ENERGY * (DISTANCE - 1.8) / 0.2**2
LJ = {"force": "lj", "params": {"epsilon": 1, "sigma": 1}}
LJ_ENERGY = 4 * (DISTANCE**-12 - DISTANCE**-6)
LJ_FORCE = 24 * (2 * DISTANCE**-13 - DISTANCE**-7)
LIQUID = {"lattice": "fcc", "cells": [4, 4, 4], "density": 0.8442, "temperature": 1.44}
TOLERANCES = {"double": 1e-12, "mixed": 1e-5}  # rounding


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows(unittest.TestCase):
    def setUp(self):
        # No code page but UTF-8 has all of these characters.
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="café Ж 力 & ")))
        self.environment = os.environ | {
            "FORCELINK_CACHE": on_windows(self.folder / "cache"),
            "WINEPATH": on_windows(PREFIX / "bin"),
        }
        (self.folder / "pair.xyz").write_text(PAIR)
        (self.folder / "plugins").mkdir()

    def start(self, *arguments, program=PROGRAM):
        process = subprocess.Popen(
            [BUILD / "wine-run", program, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def call(self, *arguments, status=0, program=PROGRAM):
        process = self.start(*arguments, program=program)
        out, errors = process.communicate(timeout=120)
        self.assertEqual(process.returncode, status, out + errors)
        return out, errors

    def configure(self, force, name="sim.json", **more):
        config = {
            "version": 1,
            "plugins": ["plugins"],
            "system": {"file": "pair.xyz"},
            "interactions": [force | {"between": ["all", "all"], "cutoff": 2.5}],
            "integrator": {"kind": "nve", "dt": 0.005},
            "steps": 0,
        }
        (self.folder / name).write_text(json.dumps(config | more))
        return on_windows(self.folder / name)

    def expect_pair(self, force, energy, repulsion):
        config = self.configure(force)
        for precision, tolerance in TOLERANCES.items():
            result = json.loads(self.call("eval", config, "--precision", precision)[0])
            self.assertAlmostEqual(result["potential_energy"], energy, delta=tolerance)
            self.assertAlmostEqual(result["forces"][1][0], repulsion, delta=tolerance)

    def use_mock_compiler(self, name):
        shutil.copy(USER / "mock_compiler.exe", self.folder / f"{name}.exe")
        shutil.copy(USER / "well.dll", self.folder / "mock.dll")
        (self.folder / "well.cu").write_text('#include "é.h"\n', "utf-8")
        (self.folder / "é.h").write_text("")
        (self.folder / "calls").mkdir(exist_ok=True)
        self.environment["CXX"] = on_windows(self.folder / name)

    def take_compiler_arguments(self):
        words = []
        for call in (self.folder / "calls").iterdir():
            words += call.read_text("utf-8").splitlines()
            call.unlink()
        return words

    def start_long_run(self):
        output = {"log": {"file": "log.csv", "every": 10}, "checkpoint": {"file": "state.ckpt"}}
        process = self.start("run", self.configure(LJ, system=LIQUID, steps=10**9, output=output))
        log = self.folder / "log.csv"
        deadline = time.monotonic() + 60
        while not log.exists() or log.read_text().count("\n") < 3:
            self.assertIsNone(process.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
        return process

    def test_a_shipped_force_and_a_formula_match_the_closed_form(self):
        self.expect_pair(LJ, LJ_ENERGY, LJ_FORCE)
        self.expect_pair({"energy_formula": "4 * (r^-12 - r^-6)"}, LJ_ENERGY, LJ_FORCE)

    def test_a_table_is_read_from_a_file_with_windows_line_ends(self):
        rows = [f"{r / 10},{3 - r / 10},1\r\n" for r in range(5, 26)]
        (self.folder / "é.csv").write_text("r,energy,force\r\n" + "".join(rows))
        self.expect_pair({"force": "table", "params": {"file": "é.csv"}}, 3 - DISTANCE, 1)

    def test_a_plugin_reads_numbers_from_a_file(self):
        results = []
        (self.folder / "pair.xyz").write_text(PAIR.replace("A ", "Cu "))
        for name in ("copper.eam.alloy", "é.eam.alloy"):
            shutil.copy(PREFIX / "share/forcelink/host/examples/copper/copper.eam.alloy", self.folder / name)
            config = self.configure({"force": "eam", "params": {"file": name}}, units="metal")
            results.append(self.call("eval", config)[0])
        self.assertEqual(*results)

    def test_a_dropped_plugin_matches_the_closed_form_with_each_instruction_set(self):
        shutil.copy(USER / "well.dll", self.folder / "plugins/puits é.DLL")
        for name in ("baseline", "avx2", "avx512"):
            with self.subTest(name):
                self.environment["FORCELINK_INSTRUCTION_SET"] = name
                self.expect_pair({"force": "well"}, WELL_ENERGY, WELL_FORCE)

    def test_a_plugin_needs_only_the_systems_libraries(self):
        headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", USER / "well.dll"], text=True)
        needed = {line.split()[-1].lower() for line in headers.splitlines() if "DLL Name:" in line}
        self.assertEqual(needed, {"kernel32.dll", "msvcrt.dll"})

    def test_bad_plugins_are_named_with_their_cause_and_the_rest_load(self):
        plugins = self.folder / "plugins"
        for name in ("well", "newer_abi", "unrelated"):
            shutil.copy(USER / f"{name}.dll", plugins)
        (plugins / "truncated.dll").write_bytes((USER / "well.dll").read_bytes()[:4096])
        (plugins / "text.dll").write_text("This is no library.\n" * 100)
        shutil.copy(sys.executable, plugins / "linux.dll")
        (plugins / "folder.dll").mkdir()
        listing = "".join(self.call("list", "--plugins", "plugins"))
        for name, cause in {
            "newer_abi": "ABI version 2",
            "unrelated": "does not export forcelink_plugin_entry",
            "truncated": "it is truncated",
            "text": "not a shared library",
            "linux": "not a PE binary",
            "folder": "not a file",
        }.items():
            self.assertRegex(listing, rf"{name}\.dll\n.*{cause}")
        self.expect_pair({"force": "well"}, WELL_ENERGY, WELL_FORCE)

    def test_a_resumed_run_writes_the_same_bytes(self):
        for trajectory in ("été.gsd", "été.xyz"):
            with self.subTest(trajectory):
                output = {
                    "log": {"file": "log.csv", "every": 10},
                    "trajectory": {"file": trajectory, "every": 20},
                    "checkpoint": {"file": "state.ckpt", "every": 40},
                    "final": {"file": "end.data"},
                    "report": {"file": "report.html"},
                }
                config = self.configure(LJ, system=LIQUID, steps=100, output=output)
                files = [self.folder / name for name in ("log.csv", trajectory, "end.data")]
                self.call("run", config, "--overwrite", "--threads", "1")
                unbroken = [file.read_bytes() for file in files]
                self.assertEqual((unbroken[0].count(b"\n"), unbroken[0].count(b"\r")), (12, 0))

                # With an earlier checkpoint put back, the files have to be cut back to it.
                self.call("run", config, "--overwrite", "--steps", "40")
                early = (self.folder / "state.ckpt").read_bytes()
                self.call("run", config, "--resume", "--steps", "80")
                (self.folder / "state.ckpt").write_bytes(early)
                self.call("run", config, "--resume", "--threads", "2")
                self.assertEqual([file.read_bytes() for file in files], unbroken)
                self.assertEqual(list(self.folder.glob(".*")), [])
                self.call("eval", self.configure(LJ, system={"file": trajectory}))

    def test_a_run_keeps_another_from_its_files_and_stops_on_ctrl_c(self):
        process = self.start_long_run()
        self.assertIn("another run is writing", self.call("run", "sim.json", status=2)[1])
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, 130)
        self.assertTrue((self.folder / "state.ckpt").exists())

    def test_outputs_are_checked_before_the_run(self):
        for key, file, cause in [
            ("log", "absent/log.csv", "No such file"),
            ("log", "plugins", "it is a folder"),
            ("final", "PAIR.xyz", "would overwrite"),
            ("checkpoint", "NUL", "it is a device"),
        ]:
            with self.subTest(file):
                output = {key: {"file": file} | ({"every": 1} if key == "log" else {})}
                self.assertIn(cause, self.call("run", self.configure(LJ, output=output), status=2)[1])
        self.call("run", self.configure(LJ, output={"log": {"file": "NUL", "every": 1}}))

    def test_build_makes_a_dll_with_either_kind_of_compiler(self):
        for compiler, option in (("g++", "-Wa,-muse-unaligned-vector-move"), ("cl", "/Zc:preprocessor")):
            with self.subTest(compiler):
                self.use_mock_compiler(compiler)
                self.call("build", "well.cu", "-o", "plugins")
                self.assertIn(option, self.take_compiler_arguments())
                self.assertEqual([file.name for file in (self.folder / "plugins").iterdir()], ["well.dll"])
        self.expect_pair({"force": "well"}, WELL_ENERGY, WELL_FORCE)

    def test_a_loaded_plugin_is_not_replaced(self):
        self.use_mock_compiler("g++")
        self.call("build", "well.cu", "-o", "plugins")
        self.start_long_run()
        self.assertIn("has it loaded", self.call("build", "well.cu", "-o", "plugins", status=2)[1])

    def test_a_source_is_built_once_and_leaves_no_scratch_folder(self):
        self.use_mock_compiler("g++")
        scratch = set(BUILD.glob("wine/drive_c/users/*/**/Temp/.forcelink-*"))
        source = {"source": "well.cu", "force": "well"}
        self.call("eval", self.configure(source))
        self.assertIn("-shared", self.take_compiler_arguments())
        self.expect_pair(source, WELL_ENERGY, WELL_FORCE)
        self.assertEqual(self.take_compiler_arguments(), [])
        self.assertEqual(set(BUILD.glob("wine/drive_c/users/*/**/Temp/.forcelink-*")), scratch)

    def test_a_compiler_gets_its_arguments_as_they_were(self):
        self.use_mock_compiler("g++")
        words = ['-DA="b c"', "ends in\\", 'a\\\\"b', "", "%PATH% & é力"]
        builder = PREFIX / "lib/forcelink/forcelink_build_plugin.exe"
        self.call("driver", "well.cu", "out.cpp", "out.d", "g++", ".\\g++", *words, program=builder)
        self.assertIn("\n".join(words), "\n".join(self.take_compiler_arguments()))

    def test_doctor_finds_the_parts_of_a_moved_prefix(self):
        moved = shutil.copytree(PREFIX, self.folder / "moved", ignore=shutil.ignore_patterns("share"))
        shutil.copy(USER / "well.dll", self.folder / "plugins")
        self.environment = os.environ | {"FORCELINK_PLUGIN_PATH": f"{on_windows(self.folder / 'plugins')};"}
        report = self.call("doctor", program=moved / "bin/forcelink.exe")[0]
        self.assertIn(on_windows(moved / "lib/forcelink/plugins"), report)
        self.assertIn(on_windows(self.folder / "plugins") + ": 1 force\n", report)
        self.assertRegex(report, r"cache +C:.*\\Local\\forcelink")
        self.assertNotIn("not loaded", report)

    def test_new_makes_a_project_that_asks_for_a_compiler(self):
        self.assertIn('cd "é é\\mine"', self.call("new", "é é\\mine")[0])
        self.environment["CXX"] = "absent"
        self.assertIn("there is no C++ compiler", self.call("run", "é é\\mine\\sim.json", status=2)[1])

    def test_a_program_brings_its_own_force(self):
        self.call(program=USER / "driver.exe")

    def test_a_c_program_uses_the_library(self):
        self.configure(LJ)
        energy = self.call("sim.json", program=USER / "c_host.exe")[0]
        self.assertAlmostEqual(float(energy), LJ_ENERGY, delta=TOLERANCES["double"])
        self.environment["WINEDEBUG"] = "-all,warn+heap"  # which reports a use of freed memory
        errors = self.call("absent.json", status=2, program=USER / "c_host.exe")[1]
        self.assertIn("absent.json", errors)
        self.assertNotIn(":heap:", errors)


if __name__ == "__main__":
    unittest.main()
