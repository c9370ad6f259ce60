#!/usr/bin/env python3
"""Compares cuedeck's Twig with the real one on seeded random templates.

Needs Debian's php-cli, php-twig and php-mbstring. It fails where cuedeck prints anything that Twig
does not. Where Twig prints and cuedeck gives an error, it lists the error.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import grammar

HERE = Path(__file__).parent
TEST = "template::tests::twig::no_answer_differs_silently"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--write", type=Path, help="only write Twig's answers to this file")
    options = parser.parse_args()

    rng = random.Random(options.seed)
    cases = "".join(json.dumps(grammar.case(rng)) + "\n" for _ in range(options.count))
    oracle = ["php", "-d", "memory_limit=4G", str(HERE / "oracle.php")]
    with tempfile.TemporaryDirectory() as scratch:
        answers = options.write or Path(scratch, "answers.jsonl")
        with answers.open("wb") as out:
            subprocess.run(oracle, input=cases.encode(), stdout=out, check=True)
        if options.write:
            return 0
        test = ["cargo", "test", "--lib", "--", "--ignored", "--nocapture", "--exact", TEST]
        environment = {**os.environ, "TWIG_ANSWERS": str(answers)}
        return subprocess.run(test, cwd=HERE, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
