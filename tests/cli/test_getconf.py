"""`getconf`. Apart from -dump and the usage text, the expected output is Hadoop 3.4.1's."""

import pytest

from support.servers import write_site_file

FEDERATION = {
    "fs.defaultFS": "hdfs://east",
    "dfs.nameservices": "west, east",
    "dfs.ha.namenodes.west": "y,x",
    "dfs.namenode.rpc-address.west.y": "wy:8020",
    "dfs.namenode.rpc-address.west.x": "wx:8020",
    "dfs.namenode.servicerpc-address.west.x": "wx:8022",
    "dfs.namenode.rpc-address.east": "e:9000",
    "dfs.namenode.secondary.http-address.east": "second:9868",
    "dfs.namenode.shared.edits.dir.west": "qjournal://j1:8485;j2:8485;j1:8486/west",
    "dfs.hosts.exclude": " /etc/${dfs.ha.namenodes.west} ",
}


@pytest.fixture
def getconf(whdfs, tmp_path):
    def run(*args, site=None, **options):
        write_site_file(tmp_path / "core-site.xml", site or {})
        return whdfs("--config", tmp_path, "getconf", *args, **options)

    return run


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ("-namenodes", "wy wx e\n"),
        ("-NAMENODES", "wy wx e\n"),
        ("-nnRpcAddresses", "wy:8020\nwx:8022\ne:9000\n"),
        ("-D dfs.internal.nameservices=east -namenodes", "e\n"),
        ("-secondaryNameNodes", "second\n"),
        ("-journalNodes", "j1 j2\n"),
        ("-excludeFile", "/etc/y,x\n"),
        ("-confKey fs.default.name", "hdfs://east\n"),
        ("-- -confKey dfs.nameservices", "west, east\n"),
    ],
)
def test_flags_on_a_federation(getconf, args, expected):
    assert getconf(*args.split(), site=FEDERATION).out == expected


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ("-fs hdfs://nn -nnRpcAddresses", "nn:8020\n"),
        ("-secondaryNameNodes", "0.0.0.0\n"),
        ("-backupNodes", "0.0.0.0\n"),
        ("-journalNodes", "\n"),
        ("-confKey dfs.blocksize", "134217728\n"),
        ("-confKey io.bytes.per.checksum", "512\n"),
        ("-confKey fs.defaultFS", "file:///\n"),
        ("-D hadoop.tmp.dir=/t -confKey dfs.namenode.edits.dir", "file:///t/dfs/name\n"),
    ],
)
def test_flags_on_the_defaults(getconf, args, expected):
    assert getconf(*args.split()).out == expected


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("-confKey no.such.key", "Configuration no.such.key is missing."),
        ("-includeFile", "Configuration dfs.hosts is missing."),
        ("-confKey", "usage: -confKey [key]"),
        ("-confKey a b", "usage: -confKey [key]"),
        ("-includeFile a", "Did not expect argument: a"),
        ("-D dfs.internal.nameservices=q -namenodes", "Unknown nameservice: q"),
        (
            "-D dfs.nameservices=a,b -namenodes",
            "Incorrect configuration: namenode address dfs.namenode.servicerpc-address.[a, b]"
            " or dfs.namenode.rpc-address.[a, b] is not configured.",
        ),
        (
            "-D dfs.nameservices=a -backupNodes",
            "Incorrect configuration: backup node address dfs.namenode.backup.address"
            " is not configured.",
        ),
    ],
)
def test_failures(getconf, args, message):
    result = getconf(*args.split(), status=255)

    assert (result.out, result.err) == ("", message + "\n")


def test_usage(getconf):
    usage = getconf("-help").out

    assert "-nnRpcAddresses" in usage
    for args in ([], ["-bogus"], ["-v", "-namenodes"]):
        assert getconf(*args, status=255).err == usage


def test_too_many_servers_are_refused(getconf):
    site = {"dfs.nameservices": ",".join(f"n{i}" for i in range(1001))}

    assert "more than 1000 servers" in getconf("-namenodes", site=site, status=255).err


def test_dump_gives_one_sorted_line_for_each_key(getconf):
    site = {"z": "a\nb\\c", "y": "${z}", "loop.a": "${loop.b}", "loop.b": "${loop.a}"}

    lines = getconf("-dump", "-D", "x=a\x1b[0m", site=site).out.splitlines()

    assert lines[-3:] == [r"x=a\x1b[0m", r"y=a\nb\\c", r"z=a\nb\\c"]
    assert {"dfs.replication=3", "whdfs.workers=8", "loop.a=${loop.b}"} <= set(lines)
    keys = [line.partition("=")[0] for line in lines]
    assert keys == sorted(set(keys))


def test_dump_names_the_sources(getconf, tmp_path):
    (tmp_path / "extra.xml").write_text('<property name="b" value="2" final="true"/>')
    args = "-conf", "extra.xml", "-D", "c=3", "-dump", "-v"

    lines = getconf(*args, site={"a": "1"}, env={"WHDFS_WORKERS": "2"}).out.splitlines()

    assert {
        f"a=1\t# {tmp_path}/core-site.xml",
        "b=2\t# extra.xml (final)",
        "c=3\t# command line",
        "dfs.replication=3\t# default",
        "whdfs.workers=2\t# WHDFS_WORKERS",
    } <= set(lines)


def test_dump_masks_secrets_wherever_they_go(getconf):
    secrets = {
        "ssl.client.keystore.keypassword": "hunter2",
        "fs.s3a.secret.key": "hunter2",
        "fs.azure.account.key.x.example": "hunter2",
        "hadoop.tokens": "hunter2",
        "copied": "a${fs.s3a.secret.key}",
        "from.variable": "${env.API_TOKEN:-none}",
        "url": "https://ann:hunter2@gateway/",
        "jdbc": "jdbc:db://host/name?user=ann;Password=hunter2",
        "site.pin": "hunter2",
    }
    site = secrets | {"hadoop.security.sensitive-config-keys": "other,\n  \\.pin$\n"}

    out = getconf("-dump", "-v", site=site, env={"API_TOKEN": "hunter2"}).out

    assert "hunter2" not in out
    masked = {line.partition("=")[0] for line in out.splitlines() if "=<redacted>" in line}
    assert masked == set(secrets)
    assert getconf("-confKey", "site.pin", site=site).out == "hunter2\n"


def test_dump_prints_nothing_if_it_cannot_tell_the_secrets(getconf):
    result = getconf("-dump", site={"hadoop.security.sensitive-config-keys": "(a"}, status=255)

    assert result.out == ""
    assert "sensitive-config-keys" in result.err
