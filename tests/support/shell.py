"""Runs `whdfs dfs` with a home directory of the test's own."""

import getpass
import json
import shlex

from mock_namenode import faults
from mock_namenode.messages import Reply

ME = getpass.getuser()


class Shell:
    def __init__(self, program, hdfs, root, default_fs):
        self.program, self.hdfs = program, hdfs
        self.user = None
        self.home = hdfs.mkdir(f"{root}/{ME}")
        self.uri = default_fs + self.home
        self.prefix = ["dfs", "-D", f"dfs.user.home.dir.prefix={root}"]

    def run(self, line, *, user=None, env=None, **options):
        """`line` is split as by sh. The options are those of Program."""
        __tracebackhide__ = True
        env = {"HADOOP_USER_NAME": user or self.user, **(env or {})}
        return self.program(*self.prefix, *shlex.split(line), env=env, **options)

    def start(self, line, **options):
        return self.program.start(*self.prefix, *shlex.split(line), **options)

    def __call__(self, line, **options):
        """The lines that a command prints, which must succeed in silence."""
        __tracebackhide__ = True
        result = self.run(line, **options)
        assert result.err == ""
        return result.out.splitlines()

    def fails(self, line, status=1, **options):
        """The first line of its complaint."""
        __tracebackhide__ = True
        return self.run(line, status=status, **options).err.partition("\n")[0]

    def refuses(self, line):
        __tracebackhide__ = True
        return self.fails(line, status=255)

    def make(self, files):
        """From {name: bytes}. A name that ends in a slash is a directory."""
        for name, data in files.items():
            if name.endswith("/"):
                self.hdfs.mkdir(f"{self.home}/{name[:-1]}")
            else:
                self.hdfs.write(f"{self.home}/{name}", data)

    def tree(self):
        return self.hdfs.tree(self.home)

    def stat(self, name):
        return self.hdfs.stat(f"{self.home}/{name}")

    def call(self, op, name, **params):
        return self.hdfs.call(op, f"{self.home}/{name}", **params)


def answer(value):
    """A fault that makes the mock reply with this JSON."""
    return faults.respond(Reply(200, json.dumps(value).encode()))


def make_local(directory, files):
    for name, data in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data)


def local_tree(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in files}
