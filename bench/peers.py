"""The other clients. Each is installed into the user's cache when a workload first asks for it."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "whdfs-bench"
LAB = str(REPOSITORY / "tests/cluster/hdfs-lab")

COLINMARC = "github.com/colinmarc/hdfs/v2/cmd/hdfs@v2.14.0"
RCLONE = "rclone=1.73.3"
PYTHON_VERSIONS = {
    "fsspec": "2027.1.0",
    "hdfs": "2.7.3",
    "hdfs-native": "0.14.7",
    "lxml": "6.2.1",
    "pyarrow": "27.0.0",
    "pyspark": "4.3.0",
    "requests": "2.34.2",
}

# Over RPC, or over WebHDFS if its paths start with webhdfs://.
HADOOP_SHELL = [LAB, "dfs"]


def install(command: list[str], **env: str) -> None:
    if not shutil.which(command[0]):
        sys.exit(f"bench: installing a peer needs {command[0]}")
    print("bench:", *command, file=sys.stderr)
    subprocess.run(command, env=os.environ | env, stdout=sys.stderr, check=True)


def bare(*words: str | Path) -> list[str | Path]:
    """Requests that are all known beforehand, with nothing checked: what the server allows."""
    together = ["--parallel", "--parallel-immediate", "--parallel-max", "32"]
    return ["curl", "-fL", "--no-progress-meter", *together, *words]


@cache
def python(*packages: str) -> str:
    """An interpreter that has these packages of PYTHON_VERSIONS. Their programs are beside it."""
    home = CACHE / "python"
    if not home.exists():
        install([sys.executable, "-m", "venv", str(home)])
    for pin in (f"{name}=={PYTHON_VERSIONS[name]}" for name in packages):
        if not (home / pin).exists():
            install([str(home / "bin/pip"), "install", "-q", pin])
            (home / pin).touch()
    return str(home / "bin/python")


def python_program(package: str, name: str) -> str:
    return str(Path(python(package)).with_name(name))


def colinmarc() -> str:
    """It finds the cluster through HADOOP_CONF_DIR."""
    program = CACHE / COLINMARC.rpartition("/")[2] / "hdfs"
    if not program.exists():
        install(["go", "install", COLINMARC], GOBIN=str(program.parent))
    return str(program)


def rclone() -> str:
    program = CACHE / RCLONE / "bin/rclone"
    if not program.exists():
        prefix = str(CACHE / RCLONE)
        install(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", RCLONE])
    return str(program)
