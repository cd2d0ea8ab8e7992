#!/usr/bin/env python3
"""Fail if the build lacks a name in promises.txt. Names that it has beyond those are no fault.

With --record, add the new ones to the file. Nothing is ever taken out of it. The JSON of
`heddle check` and `heddle profile` is held to the samples in their own tests.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROMISES = Path(__file__).with_name("promises.txt")
HEADING = "# What users may rely on. `promises.py BUILD --record` adds to it.\n"


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False, input="")
    return done.stdout + done.stderr


def flags(*command):
    """Those that its help lists, and that its parser does not call unknown."""
    listed = set(re.findall(r"(?m)(?:^ +|, )(--[a-z][\w-]*)", output(*command, "--help")))
    return {
        flag
        for flag in listed
        if not re.search(
            f"(unknown|unrecognized) option.*{flag}", output(*command, flag, "--help", "--help")
        )
    }


def fields(value, path=""):
    if isinstance(value, list):
        return {field for item in value for field in fields(item, path + "[]")}
    if isinstance(value, dict):
        return {field for key in value for field in fields(value[key], f"{path}.{key}")}
    return {path.lstrip(".")}


def infer_fields(build):
    """What each command writes for a small model. A plan's layers are named by the model."""
    data = ROOT / "tests/infer/data"
    model, inputs = data / "small.onnx", data / "small-input.npy"
    groups = {}
    with tempfile.TemporaryDirectory() as folder:
        labels, plan = Path(folder, "labels"), Path(folder, "plan")
        labels.write_text("a\nb\nc\nd\ne\n")
        for command, arguments in {
            "run": [inputs, "--labels", labels],
            "bench": ["--precision=fp32", "--batch=2", "--seconds=0", "--kernels"],
            "accuracy": [inputs, "--calibrate", inputs, "--int8-share=100", "--write-plan", plan],
        }.items():
            words = [build / "bin/heddle-infer", command, model, *arguments, "--json=-"]
            report = json.loads(subprocess.check_output(words))
            groups[f"fields of heddle-infer {command}"] = fields(report)
        groups["fields of a plan"] = {
            re.sub(r"^(layers|channels)\.\w+", r"\1.NAME", field)
            for field in fields(json.loads(plan.read_text()))
        }
    return groups


def find(pattern, files):
    return {found for path in ROOT.glob(files) for found in re.findall(pattern, path.read_text())}


def present(build, promised):
    heddle = build / "bin/heddle"
    programs = [path for path in (build / "bin").iterdir() if path.is_file()]
    libraries = [path for path in (build / "lib/heddle").glob("*.so*") if not path.is_symlink()]
    contents = b"".join(path.read_bytes() for path in programs + libraries)

    def built(title, documented):
        names = promised.get(title, set()) | documented
        return {title: {name for name in names if name.encode() + b"\0" in contents}}

    commands = set(re.findall(r"(?m)^  ([a-z]+)  ", output(heddle, "--help")))
    occupancy = ["occupancy", "--gpu", "h100", "--threads", "96", "--blocks", "100", "--json", "-"]
    variables = find(r"\b(?:HEDDLE_|NVCC_|CUDA_(?=VISIBLE|LAUNCH))[A-Z_]*[A-Z]\b", "docs/*.md")
    tables = "".join(find(r"(?m)^\| field \|.*\n((?:\|.*\n)+)", "docs/gpu.md"))
    groups = {
        "commands": commands,
        **built("variables", variables),
        "flags of HEDDLE_DEBUG": find(r'X\(\w+, "([\w-]+)"', "src/base/*.h"),
        "flags of heddle cc": {
            "-" * dashes + name
            for pair in find(
                r'\{"([\w-]+)", (?:"([\w-]+)"|NULL), (?:true|false)', "src/cli/compile/*.c"
            )
            for dashes, name in enumerate(pair, 1)
            if name
        },
        "fields of heddle occupancy": fields(json.loads(output(heddle, *occupancy))),
        **infer_fields(build),
        **built("fields of heddle profile --device gpu", set(re.findall(r"`(\w+)`", tables))),
    }
    for command in commands - {"cc"}:
        groups[f"flags of heddle {command}"] = flags(heddle, command)
    for program in programs:
        if program != heddle:
            groups[f"flags of {program.name}"] = flags(program)
    for library in libraries:
        if not library.name.startswith("libheddle-"):  # these are private
            symbols = output("nm", "--dynamic", "--defined-only", "--format=just-symbols", library)
            groups[f"symbols of {library.name}"] = set(symbols.split())
    return groups


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    sections = re.findall(r"(?m)^\[(.*)\]\n((?:.+\n)*)", PROMISES.read_text())
    promised = {title: set(names.split()) for title, names in sections}
    now = present(arguments.build.resolve(), promised)
    if arguments.record:
        promised = {
            title: promised.get(title, set()) | now.get(title, set()) for title in {*promised, *now}
        }
        wrap = textwrap.TextWrapper(100, break_long_words=False, break_on_hyphens=False)
        PROMISES.write_text(
            HEADING
            + "".join(
                f"\n[{title}]\n{wrap.fill(' '.join(sorted(names)))}\n"
                for title, names in sorted(promised.items())
                if names
            )
        )
    gone = {title: names - now.get(title, set()) for title, names in promised.items()}
    for title, names in gone.items():
        if names:
            print(f"gone from the {title}: {' '.join(sorted(names))}")
    print(f"{sum(map(len, promised.values()))} names are promised")
    sys.exit(any(gone.values()) or not promised)


if __name__ == "__main__":
    main()
